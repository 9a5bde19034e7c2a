/** The parts of a text that lead to files of the project. */
import type { Tokens } from 'marked';
import { createContext, use, type ReactNode } from 'react';
import { Link } from '../controls/link.tsx';
import { imageSource } from '../controls/thumbnail.tsx';
import { useRefreshing } from '../panel/use-refreshing.ts';
import { sessionHref } from '../state/route.ts';
import { Place } from '../state/session-views.ts';
import { useQuery } from '../state/use-query.ts';
import { linkedFile, type FileTarget } from './file-paths.ts';

/** The path of the file that the text is, if it is one. Its links start from its folder. */
export const Previewed = createContext<string | undefined>(undefined);

function seenFrom(previewed: string | undefined, path: string): string {
  if (previewed === undefined) return path;
  return path.startsWith('/') ? path.slice(1) : previewed.replace(/[^\\/]*$/, '') + path;
}

interface LinkProps {
  target: FileTarget;
  /** It was written as a link. A path that is only mentioned starts from the project. */
  isLink?: boolean;
  children: ReactNode;
}

export function FileLink({ target, isLink, children }: LinkProps): ReactNode {
  const file = isLink ? seenFrom(use(Previewed), target.file) : target.file;
  return (
    <Link href={sessionHref(use(Place).timeline.sessionId, { ...target, file })}>{children}</Link>
  );
}

/** Only a file's preview shows images, and only the project's own. */
export function ProjectImage({ token }: { token: Tokens.Image }): ReactNode {
  const { sessionId } = use(Place).timeline;
  const previewed = use(Previewed);
  const target = previewed === undefined ? undefined : linkedFile(token.href);
  const { result, refresh } = useQuery(
    'file.read',
    target && { sessionId, path: seenFrom(previewed, target.file) },
  );
  useRefreshing(refresh);
  return result?.type === 'image' ? (
    <img alt={token.text} src={imageSource(result.image)} />
  ) : (
    token.raw
  );
}
