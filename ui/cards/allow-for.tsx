import type { ReactNode } from 'react';
import { ExactText } from '../components/exact-text.tsx';
import type { DraftProps } from './draft.ts';
import type { Call } from './edits.ts';
import { labelOf } from './tool-input.tsx';

const SPANS = { '15m': '15 minutes', '1h': '1 hour', '8h': '8 hours', '1d': '1 day', '7d': '7 days' };

/** Lets calls like this one through for a while. It starts as narrow as it can be: the very same call. */
export function AllowFor({ call, draft: { grant }, change }: DraftProps & { call: Call }): ReactNode {
  const names = Object.keys(Object(call.input));
  // A command's description is the model's own comment, and differs each time.
  const narrowest = {
    allowFor: '1h',
    matching: names.filter((name) => !(name === 'description' && names.includes('command'))),
  };
  return (
    <div className="card-grant">
      <label className="check">
        <input type="checkbox" checked={!!grant} onChange={() => change({ grant: grant ? undefined : narrowest })} />
        Allow for a while without asking
      </label>
      {grant && (
        <fieldset aria-label="Which calls to allow">
          <span>For</span>
          <select
            aria-label="For how long"
            value={grant.allowFor}
            onChange={({ target }) => change({ grant: { ...grant, allowFor: target.value } })}
          >
            {Object.entries(SPANS).map(([span, label]) => (
              <option key={span} value={span}>
                {label}
              </option>
            ))}
          </select>
          {names.length > 0 && <span>and only with the same</span>}
          {names.map((name) => {
            const others = grant.matching.filter((other) => other !== name);
            return (
              <label key={name} className="check">
                <input
                  type="checkbox"
                  checked={grant.matching.includes(name)}
                  onChange={({ target }) =>
                    change({ grant: { ...grant, matching: target.checked ? [...others, name] : others } })
                  }
                />
                <ExactText>{labelOf(name)}</ExactText>
              </label>
            );
          })}
          {grant.matching.length === 0 && (
            <p>
              Every call of this tool under <code>{call.rules.join(', ')}</code> will go out unasked.
            </p>
          )}
        </fieldset>
      )}
    </div>
  );
}
