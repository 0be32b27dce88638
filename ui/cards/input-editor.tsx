import { type ReactNode, useId } from 'react';
import { holdsHidden } from '../../domain/cards/hidden.ts';
import { ExactText } from '../components/exact-text.tsx';
import type { DraftProps } from './draft.ts';
import { argumentsOf, type Call } from './edits.ts';
import { isCode, labelOf } from './tool-input.tsx';

export function InputEditor({ call, draft: { edits = {} }, change }: DraftProps & { call: Call }): ReactNode {
  const prefix = useId();
  return (
    <fieldset className="card-editor" aria-label="Edit the call">
      {argumentsOf(call).map(({ name, isText, choices, original }, index) => {
        const value = (Object.hasOwn(edits, name) ? edits[name] : original) ?? '';
        const control = {
          id: `${prefix}${index}`,
          value,
          onChange: ({ target }: { target: { value: string } }) =>
            change({ edits: { ...edits, [name]: target.value } }),
        };
        return (
          <div key={name} className="field">
            <label htmlFor={control.id}>
              <ExactText>{labelOf(name)}</ExactText>
            </label>
            {choices ? (
              <select {...control}>
                {[...new Set(['', value, ...choices])].map((choice) => (
                  <option key={choice} value={choice}>
                    {choice || 'Not set'}
                  </option>
                ))}
              </select>
            ) : (
              <textarea
                {...control}
                rows={Math.min(12, value.split('\n').length + Math.floor(value.length / 80))}
                data-code={!isText || isCode(name) || undefined}
                spellCheck={false}
                placeholder={original === undefined ? 'Not set' : undefined}
              />
            )}
            {holdsHidden(value) && (
              <pre>
                <ExactText>{value}</ExactText>
              </pre>
            )}
          </div>
        );
      })}
    </fieldset>
  );
}
