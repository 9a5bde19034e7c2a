import { createCssVariablesTheme, createHighlighterCoreSync, type ThemedToken } from 'shiki/core';
import { createJavaScriptRegexEngine } from 'shiki/engine/javascript';
import { findGrammar } from './grammars.ts';

export interface Source {
  code: string;
  /** A fence's label or a file's ending. */
  language: string;
}

export type Span = [text: string, color?: string];

export interface Job {
  id: number;
  sources: readonly Source[];
}

/** The lines of all sources, one after another. */
export interface Done {
  id: number;
  lines: Span[][];
}

/** Longer sources would keep every other job waiting. */
const MOST_CHARACTERS = 300_000;

// Its colours are CSS variables, so a change of theme needs no second pass.
const theme = createCssVariablesTheme();
const highlighter = createHighlighterCoreSync({
  themes: [theme],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

async function highlight({ code, language }: Source): Promise<Span[][]> {
  const grammar = code.length <= MOST_CHARACTERS && findGrammar(language);
  if (!grammar) return code.split('\n').map((line) => [[line]]);
  await highlighter.loadLanguage(grammar.load);
  const options = { lang: grammar.lang, theme, tokenizeMaxLineLength: 2000 };
  return highlighter.codeToTokensBase(code, options).map(spansOf);
}

/** As few as will do: each coloured one is an element that the page must style and paint. */
function spansOf(tokens: ThemedToken[]): Span[] {
  const spans: Span[] = [];
  for (const { content, color: given } of tokens) {
    const color = given === theme.colors?.['editor.foreground'] ? undefined : given;
    const last = spans.at(-1);
    if (last && (last[1] === color || !content.trim())) last[0] += content;
    else spans.push([content, color]);
  }
  return spans;
}

addEventListener('message', ({ data: { id, sources } }: MessageEvent<Job>) => {
  Promise.all(sources.map(highlight)).then(
    (each) => postMessage({ id, lines: each.flat() } satisfies Done),
    // Without an answer the code simply stays plain.
    reportError,
  );
});
