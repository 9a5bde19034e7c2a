import type { ReactNode } from 'react';

interface Props<Value> {
  label: string;
  value: Value;
  options: { value: Value; label: string; description?: string; disabled?: boolean }[];
  onChange: (value: Value) => void;
}

export function Select<Value extends string | null>({
  label,
  value,
  options,
  onChange,
}: Props<Value>): ReactNode {
  return (
    <select
      aria-label={label}
      value={value ?? ''}
      onChange={({ target }) => {
        const chosen = options[target.selectedIndex];
        if (chosen) onChange(chosen.value);
      }}
    >
      {options.map((option) => (
        <option
          key={option.value}
          value={option.value ?? ''}
          disabled={option.disabled}
          data-description={option.description}
        >
          {/* A system picker shows no description, and a disabled option must say why it is. */}
          {option.disabled && !CSS.supports('appearance', 'base-select')
            ? `${option.label}: ${option.description}`
            : option.label}
        </option>
      ))}
    </select>
  );
}
