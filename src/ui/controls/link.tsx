import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { navigate } from '../state/route.ts';

/** A real link within the app: a modified click still opens a new tab. */
export function Link(props: ComponentProps<'a'> & { href: string }): ReactNode {
  function follow(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(props.href);
  }
  return <a {...props} onClick={follow} />;
}
