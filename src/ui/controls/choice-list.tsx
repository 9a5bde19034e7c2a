import type { ReactNode } from 'react';
import { baseName } from '../paths.ts';
import type { Choices } from './use-choices.ts';

interface Props {
  label: string;
  choices: Choices;
  /** What each option shows, in the order of its pick. */
  options: readonly ReactNode[];
  className?: string;
}

/** The list that `useChoices` walks. A press leaves the focus in the field. */
export function ChoiceList({ label, choices, options, className = '' }: Props): ReactNode {
  const { id, active, picks } = choices;
  return (
    <div
      id={id}
      role="listbox"
      aria-label={label}
      tabIndex={0}
      className={`scroller empty:hidden ${className}`}
    >
      {options.map((content, index) => (
        <div
          key={index}
          id={id + index}
          role="option"
          aria-selected={index === active}
          className="line cursor-pointer aria-selected:bg-hover"
          onMouseDown={(event) => event.preventDefault()}
          onClick={picks[index]}
        >
          {content}
        </div>
      ))}
    </div>
  );
}

/** An option whose note gives way first. */
export function namedOption(name: string, note: string): ReactNode {
  return (
    <>
      <span className="max-w-full shrink-0 truncate font-medium">{name}</span>{' '}
      <span className="truncate text-muted">{note}</span>
    </>
  );
}

/** The name comes first, since a long path is cut at its end. */
export function fileOption(path: string): ReactNode {
  const name = baseName(path);
  return namedOption(name, path.slice(0, -name.length - 1));
}
