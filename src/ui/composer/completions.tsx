import { useState, type ComponentProps, type KeyboardEvent, type ReactNode } from 'react';
import type { EngineInfo } from '../../protocol/engines.ts';
import { partialCommand } from '../../protocol/slash-commands.ts';
import { ChoiceList, fileOption, namedOption } from '../controls/choice-list.tsx';
import { useChoices } from '../controls/use-choices.ts';
import { useFoundFiles } from '../state/use-found-files.ts';
import { useQuery } from '../state/use-query.ts';

interface Completions {
  list: ReactNode;
  /** Ties the text box to the list, for screen readers. */
  aria: ComponentProps<'textarea'>;
  /** Says whether the list took the key. */
  onKey: (event: KeyboardEvent) => boolean;
}

interface Box {
  text: string;
  caret: number;
  /** Puts a word in place of so many characters before the caret. */
  replace(length: number, word: string): void;
}

/** Completes `/` at the start to a command or skill, and `@` anywhere to a file. */
export function useCompletions(
  engine: EngineInfo | undefined,
  cwd: string | undefined,
  box: Box,
): Completions {
  const { text } = box;
  const [dismissed, setDismissed] = useState<string>();
  if (dismissed !== undefined && dismissed !== text) setDismissed(undefined);
  const word = dismissed === undefined ? wordToComplete(text.slice(0, box.caret)) : '';
  const isCommand = word.startsWith('/') && engine && cwd;
  const own =
    useQuery('engine.commands', isCommand ? { engine: engine.engine, cwd } : undefined).result
      ?.commands ?? [];
  const paths = useFoundFiles(word.startsWith('@') ? cwd : undefined, word.slice(1));

  const builtIn = isCommand ? engine.commands : [];
  const matches = [
    ...[...builtIn, ...own.filter(({ name }) => !builtIn.some((one) => one.name === name))]
      .filter(({ name }) => isCommand && name.startsWith(word.slice(1)))
      .map(({ name, description, typed = `/${name}` }) => ({
        content: namedOption(`/${name}`, description),
        typed,
      })),
    ...paths.map((path) => ({
      content: fileOption(path),
      typed: /\s/.test(path) ? `@"${path}"` : `@${path}`,
    })),
  ];
  const picks = matches.map(
    ({ typed }) =>
      () =>
        box.replace(word.length, `${typed} `),
  );
  const choices = useChoices(word, picks);
  if (matches.length === 0) return { list: null, aria: {}, onKey: () => false };

  function onKey(event: KeyboardEvent): boolean {
    const { key, shiftKey } = event;
    if (shiftKey || (key === 'Enter' && matches[choices.active]?.typed === word)) return false;
    if (key === 'Escape') setDismissed(text);
    else if (key === 'Tab') picks[choices.active]?.();
    else return choices.onKey(event);
    return true;
  }

  const list = (
    <ChoiceList
      label="Completions"
      choices={choices}
      options={matches.map(({ content }) => content)}
      className="card absolute inset-x-0 bottom-full z-10 mb-2 max-h-[min(18rem,35dvh)] p-1 shadow-lg"
    />
  );
  return {
    list,
    onKey,
    aria: {
      'aria-controls': choices.id,
      'aria-activedescendant': choices.field['aria-activedescendant'],
    },
  };
}

/** The command or `@` mention that ends this text, or else an empty string. */
function wordToComplete(text: string): string {
  return partialCommand(text) ?? /(?<=^|\s)@\S{0,200}$/.exec(text)?.[0] ?? '';
}
