import type { ReactNode } from 'react';

interface Props<Name> {
  label: string;
  names: readonly Name[];
  chosen: Name;
  onChoose: (name: Name) => void;
}

export function Tabs<Name extends string>({
  label,
  names,
  chosen,
  onChoose,
}: Props<Name>): ReactNode {
  return (
    <div
      role="group"
      aria-label={label}
      className="flex shrink-0 scrollbar-none gap-0.5 overflow-x-auto"
    >
      {names.map((name) => (
        <button
          key={name}
          type="button"
          aria-pressed={name === chosen}
          className="button quiet aria-pressed:bg-hover aria-pressed:text-ink"
          onClick={() => onChoose(name)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}
