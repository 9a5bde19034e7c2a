import type { ReactNode } from 'react';

/** Fills a space that has nothing to show, and says why. */
export function Empty({ title, children }: { title?: string; children: ReactNode }): ReactNode {
  return (
    <div className="m-auto max-w-sm p-6 text-center wrap-anywhere">
      {title && <h2 className="mb-1 font-semibold">{title}</h2>}
      <div className="text-sm text-muted">{children}</div>
    </div>
  );
}
