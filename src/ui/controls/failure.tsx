import type { ReactNode } from 'react';

export function Failure({ children }: { children: string | undefined }): ReactNode {
  return (
    children && (
      <p role="alert" className="text-sm wrap-anywhere whitespace-pre-wrap text-bad">
        {children}
      </p>
    )
  );
}
