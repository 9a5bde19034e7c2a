import type { ComponentProps, MouseEvent, ReactNode } from 'react';
import { navigate } from '../state/route.ts';

/**
 * A real link within the app: a modified click still opens a new tab, and another computer a new
 * page.
 */
export function Link(props: ComponentProps<'a'> & { href: string }): ReactNode {
  function follow(event: MouseEvent): void {
    if (event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    if (/[?&]on=/.test(props.href)) return;
    event.preventDefault();
    navigate(props.href);
  }
  return <a {...props} onClick={follow} />;
}
