import { useState } from 'react';
import { useQuery } from './use-query.ts';

/** The last paths stay until the next arrive, so the list does not flash. */
export function useFoundFiles(cwd: string | undefined, text: string): string[] {
  const { result } = useQuery('file.find', cwd ? { cwd, text } : undefined);
  const [shown, setShown] = useState(result);
  if ((result || !cwd) && result !== shown) setShown(result);
  return shown?.paths ?? [];
}
