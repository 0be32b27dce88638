import { ChevronRight, CircleCheck, CircleDashed, CircleX, Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { fixRequest } from '../../domain/builder/messages.ts';
import type { BuildView } from '../../domain/builder/view.ts';
import type { CaseResult } from '../../domain/suite/results.ts';
import { Button } from '../components/button.tsx';
import { Section } from '../components/layout.tsx';
import { Pill } from '../components/pill.tsx';
import { Notice, Spinner } from '../components/states.tsx';
import { RelativeTime } from '../components/time.tsx';
import { useAction } from '../data/use-action.ts';
import { LongText } from '../runs/step-item.tsx';
import { tellSession } from './data.ts';

export function TestResults({ build, onTold }: { build: BuildView; onTold(): void }): ReactNode {
  const { name, tests, pending, progress, session } = build;
  const testing = pending === 'testing';
  const results = testing ? null : build.results;
  const fix = useAction(async () => results && tellSession(name, fixRequest(results)).then(onTold));
  return (
    <Section title="Tests" aside={results?.outdated && <Pill tone="amber">Out of date</Pill>}>
      <p className="detail test-summary" role="status">
        {testing && (
          <>
            <Spinner /> {progress?.finished ?? 0} of {progress?.total ?? tests.length} finished
          </>
        )}
        {results && (
          <span>
            {results.passed} of {results.total} passed, <RelativeTime at={results.at} />
          </span>
        )}
        {!testing && !results && (tests.length > 0 ? 'Not run yet' : 'None yet')}
      </p>
      {results?.error && (
        <Notice tone="red">
          <p className="verbatim">{results.error}</p>
        </Notice>
      )}
      <ul className="lines boxed test-cases">
        {Object.entries(results?.list ?? tests).map(([place, test]) => (
          <li key={place}>
            <Case {...test} result={results?.list[Number(place)]} />
          </li>
        ))}
      </ul>
      {results && !results.outdated && results.list.some(({ pass }) => !pass) && (
        <Button look="primary" icon={Wrench} {...fix} busy={fix.busy || session?.running}>
          Ask this session to fix them
        </Button>
      )}
    </Section>
  );
}

function Case({
  name,
  input,
  expect,
  result,
}: Pick<CaseResult, 'name' | 'input' | 'expect'> & { result?: CaseResult }): ReactNode {
  const [Icon, tone, verdict] = !result
    ? [CircleDashed, 'grey', 'No result']
    : result.pass
      ? [CircleCheck, 'green', 'Passed']
      : [CircleX, 'red', 'Failed'];
  const texts = {
    Input: input !== name && input,
    Expected: expect,
    Reply: result?.result,
    Calls: result?.calls.map(({ tool, outcome }) => `${tool} (${outcome})`).join('\n'),
    Judge: result?.pass && result.why,
  };
  return (
    <details className="test-case">
      <summary className="line" data-tone={tone}>
        <Icon role="img" aria-label={verdict} />
        <span className="line-main">
          <span>{name}</span>
          {result?.pass === false && <span className="detail">{result.why}</span>}
          {!!result?.files.length && (
            <span className="detail truncate">Changed {result.files.map(({ path }) => path).join(', ')}</span>
          )}
        </span>
        <ChevronRight className="chevron" />
      </summary>
      <dl>
        {Object.entries(texts).map(
          ([label, text]) =>
            text && (
              <div key={label}>
                <dt className="detail">{label}</dt>
                <dd>
                  <LongText text={text} />
                </dd>
              </div>
            ),
        )}
        {result?.files.map(({ path, change, text }) => (
          <div key={path}>
            <dt className="detail">
              <code>{path}</code>, {change}
            </dt>
            <dd>{text && <pre>{text}</pre>}</dd>
          </div>
        ))}
      </dl>
    </details>
  );
}
