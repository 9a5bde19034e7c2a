import { useEffect, type ComponentType, type ReactNode } from 'react';
import { Store } from '../../client/store.ts';
import { showError } from '../state/toast.ts';
import { useStore } from '../state/use-store.ts';

/** A component whose code loads on first use. `lazy` would hold it back for 300 ms of Suspense. */
export function onDemand<Props extends object>(
  load: () => Promise<ComponentType<Props>>,
): ComponentType<Props> {
  const loaded = new Store<{ Component: ComponentType<Props> } | undefined>(undefined);

  function fetchCode(): void {
    if (loaded.get()) return;
    load().then(
      (Component) => loaded.set({ Component }),
      () => showError('Part of the app could not be loaded from your computer. Reload the page.'),
    );
  }

  return function OnDemand(props: Props): ReactNode {
    const code = useStore(loaded);
    useEffect(fetchCode, []);
    return code && <code.Component {...props} />;
  };
}
