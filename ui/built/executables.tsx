import { Package } from 'lucide-react';
import prettyBytes from 'pretty-bytes';
import { type ReactNode, useState } from 'react';
import type { BuildView } from '../../domain/builder/view.ts';
import { Button } from '../components/button.tsx';
import { Section } from '../components/layout.tsx';
import { Pill } from '../components/pill.tsx';
import { Notice, Spinner } from '../components/states.tsx';
import { RelativeTime } from '../components/time.tsx';
import { post } from '../data/api.ts';
import { useAction } from '../data/use-action.ts';
import { builderPath } from './data.ts';

export function Executables({ build }: { build: BuildView }): ReactNode {
  const { name, platforms, host, executables, pending, packageError, specError, review } = build;
  const [platform, setPlatform] = useState(platforms.includes(host) ? host : platforms[0]);
  const action = useAction(() => post(builderPath(name, 'package'), { platform }));
  const made = Object.entries(executables);
  return (
    <Section title="Executables">
      <p className="muted">One file that runs the agent, with no Node or agentkit installed.</p>
      <div className="build-actions">
        <select aria-label="Platform" value={platform} onChange={({ target }) => setPlatform(target.value)}>
          {platforms.map((one) => (
            <option key={one} value={one}>
              {one === host ? `${one} (this computer)` : one}
            </option>
          ))}
        </select>
        <Button
          icon={Package}
          disabled={specError !== null || review !== null}
          {...action}
          busy={action.busy || pending !== null}
        >
          Build executable
        </Button>
        <span className="detail test-summary" role="status">
          {pending && (
            <>
              <Spinner /> Busy {pending}…
            </>
          )}
        </span>
      </div>
      {packageError && (
        <Notice tone="red">
          <p className="verbatim">{packageError}</p>
        </Notice>
      )}
      {made.length > 0 && (
        <ul className="lines boxed">
          {made.map(([target, { size, at, outdated }]) => (
            <li key={target} className="line">
              <span className="line-main">
                <a className="truncate" href={builderPath(name, 'executable', target)} download>
                  {name}-{target}
                </a>
                <span className="detail">
                  {prettyBytes(size)} · built <RelativeTime at={at} /> · run <code>chmod +x</code> on it first
                </span>
              </span>
              {outdated && <Pill tone="amber">Out of date</Pill>}
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
