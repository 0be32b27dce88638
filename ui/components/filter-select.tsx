import type { ReactNode } from 'react';

interface FilterSelectProps<Value> {
  label: string;
  /** The words for no filter. */
  all: string;
  choices: readonly Value[];
  labelOf?(choice: Value): string;
  value: string | undefined;
  onChange(value: Value | undefined): void;
}

export function FilterSelect<Value extends string>({
  label,
  all,
  choices,
  labelOf = String,
  value = '',
  onChange,
}: FilterSelectProps<Value>): ReactNode {
  return (
    <select
      aria-label={label}
      data-set={!!value}
      value={value}
      onChange={({ target }) => onChange(choices.find((choice) => choice === target.value))}
    >
      <option value="">{all}</option>
      {choices.map((choice) => (
        <option key={choice} value={choice}>
          {labelOf(choice)}
        </option>
      ))}
    </select>
  );
}
