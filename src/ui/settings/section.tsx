import type { ReactNode } from 'react';

/** A heading, what it is about, and its control. */
export function Section({
  title,
  about,
  children,
}: {
  title: string;
  about?: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="flex items-center gap-3 border-t pt-3">
      <div className="min-w-0 flex-1">
        <h3 className="font-medium">{title}</h3>
        <p className="text-sm wrap-anywhere text-muted empty:hidden">{about}</p>
      </div>
      {children}
    </div>
  );
}
