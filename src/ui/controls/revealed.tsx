import type { ReactNode } from 'react';

/** Whatever takes no space, reorders text or passes for a space. Tabs and line feeds are plain. */
const HIDDEN = /((?![\t\n ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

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
        {nameOf(piece.codePointAt(0) ?? 0)}
      </mark>
    ),
  );
}

/** The daemon sends a byte that is not UTF-8 as a lone surrogate, from U+DC80 on. */
function nameOf(code: number): string {
  const hex = code.toString(16).toUpperCase().padStart(4, '0');
  return code >= 0xdc80 && code <= 0xdcff ? `\\x${hex.slice(2)}` : `U+${hex}`;
}
