import type { ReactNode } from 'react';

/** Whatever takes no space, reorders text or passes for a space. Tabs and line feeds are plain. */
const HIDDEN = /((?![\t\n ])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

/** Text in which each hidden character is spelled out, so that what is read is what would run. */
export function Revealed({ text }: { text: string }): ReactNode {
  return text.split(HIDDEN).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      <mark
        key={index}
        title="A hidden character"
        className="mx-px rounded bg-bad-soft px-0.5 text-bad ring-1 ring-bad/40"
      >
        U+{piece.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}
      </mark>
    ),
  );
}
