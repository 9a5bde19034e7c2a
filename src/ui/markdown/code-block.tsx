import { Fragment, useMemo, type ReactNode } from 'react';
import { colored, useHighlight } from '../code/use-highlight.tsx';
import { CopyButton } from '../controls/copy-button.tsx';

/** A block is not virtualised, and laying out more coloured text than this is a long task. */
const COLORED_CHARACTERS = 20_000;

interface Props {
  code: string;
  language: string | undefined;
  /** It is coloured once, when it is whole. */
  growing: boolean;
}

export function CodeBlock({ code, language: info, growing }: Props): ReactNode {
  const language = info?.split(/[\s:,]/)[0];
  const sources = useMemo(
    () => (language && !growing && code.length <= COLORED_CHARACTERS ? [{ code, language }] : []),
    [code, language, growing],
  );
  const lines = useHighlight(sources);
  return (
    <div className="rounded-lg border bg-side">
      <div className="flex items-center justify-between pt-0.5 pr-0.5 pl-3 text-xs text-muted">
        <span>{language}</span>
        <CopyButton label="Copy code" text={() => code} />
      </div>
      <pre tabIndex={0} className="overflow-x-auto px-3 pb-2.5 text-code">
        <code>
          {lines?.map((spans, index) => (
            <Fragment key={index}>
              {index > 0 && '\n'}
              {colored(spans)}
            </Fragment>
          )) ?? code}
        </code>
      </pre>
    </div>
  );
}
