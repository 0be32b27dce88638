import { type ReactNode, useId } from 'react';
import type { Choice, Field } from '../../domain/cards/card.ts';
import type { DraftProps } from './draft.ts';

export function Options({ options, draft, change }: DraftProps & { options: Choice[] }): ReactNode {
  const group = useId();
  return (
    <fieldset className="card-options" aria-label="Choose one">
      {options.map(({ id, label, description }) => (
        <label key={id}>
          <input
            type="radio"
            name={group}
            required
            checked={draft.option === id}
            onChange={() => change({ option: id })}
          />
          <span>
            <strong>{label}</strong>
            {description && <span className="muted">{description}</span>}
          </span>
        </label>
      ))}
    </fieldset>
  );
}

export function FormField({ field, draft, change }: DraftProps & { field: Field }): ReactNode {
  const { name, label, type, required, choices = [] } = field;
  const id = useId();
  const value = Object.hasOwn(draft.values ?? {}, name) ? draft.values?.[name] : undefined;
  const set = (next: string | boolean): void => change({ values: { ...draft.values, [name]: next } });
  if (type === 'boolean') {
    return (
      <label className="check">
        <input type="checkbox" checked={value === true} onChange={({ target }) => set(target.checked)} />
        {label}
      </label>
    );
  }
  const control = {
    id,
    required,
    value: String(value ?? ''),
    onChange: ({ target }: { target: { value: string } }) => set(target.value),
  };
  return (
    <div className="field" data-type={type}>
      <label htmlFor={id}>
        {label} {!required && <small>optional</small>}
      </label>
      {type === 'select' ? (
        <select {...control}>
          <option value="">Choose…</option>
          {[...new Set(choices)].map((choice) => (
            <option key={choice} value={choice}>
              {choice}
            </option>
          ))}
        </select>
      ) : type === 'textarea' ? (
        <textarea {...control} />
      ) : (
        <input {...control} type={type} step={type === 'number' ? 'any' : undefined} />
      )}
    </div>
  );
}

/** An unticked box is an answer too: no. */
export function valuesOf(fields: Field[], typed: Record<string, string | boolean> = {}): object {
  const unticked = fields.filter(({ type }) => type === 'boolean').map(({ name }) => [name, false]);
  return { ...Object.fromEntries(unticked), ...typed };
}
