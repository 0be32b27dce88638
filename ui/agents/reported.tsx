import { Unlink } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { NO_USAGE } from '../../domain/hold.ts';
import type { ReportedRun } from '../../domain/report/check-in.ts';
import { dollars, oneLine } from '../../domain/text.ts';
import { Button } from '../components/button.tsx';
import { ConfirmDialog } from '../components/confirm-dialog.tsx';
import { Figures, Section } from '../components/layout.tsx';
import { Loaded } from '../components/loaded.tsx';
import { request } from '../data/api.ts';
import { RunFigures } from '../runs/run-list.tsx';
import { RUN_LOOKS, RunIcon } from '../runs/run-status.tsx';
import { reportingPath, useReportingAgent } from './reporting.ts';
import { spendOf } from './usage.ts';

/** What an agent that reports in has told of its runs. */
export function ReportedRuns({ name }: { name: string }): ReactNode {
  return (
    <Loaded query={useReportingAgent(name)}>
      {({ runs, totals, reporter, version }) => (
        <>
          <Section title="Latest runs">
            {runs.length > 0 ? (
              <ul className="lines boxed">
                {runs.map((run) => (
                  <RunLine key={run.id} run={run} />
                ))}
              </ul>
            ) : (
              <p className="nothing">None yet. Each shows here as soon as it ends.</p>
            )}
          </Section>
          <Section
            title="All time"
            aside={
              <span className="detail">
                {[version && `agentkit ${version}`, `token ${reporter}`].filter(Boolean).join(' · ')}
              </span>
            }
          >
            <Figures
              figures={[
                ['Runs', totals.runs.toLocaleString()],
                ['Failures', totals.failed.toLocaleString()],
                ['Reported cost', spendOf([{ ...NO_USAGE, costUsd: totals.costUsd }])],
                ['Average cost', dollars(totals.costUsd / (totals.runs || 1))],
              ]}
            />
          </Section>
        </>
      )}
    </Loaded>
  );
}

function RunLine({ run: { status, result, source, ms, costUsd, at } }: { run: ReportedRun }): ReactNode {
  return (
    <li>
      <details className="reported-run">
        <summary className="line run-line">
          <RunIcon status={status} />
          <span className="line-main">
            <strong className="truncate">{oneLine(result, 200) || RUN_LOOKS[status].label}</strong>
            <span className="detail truncate">{source}</span>
          </span>
          <RunFigures ms={ms} costUsd={costUsd} at={at} />
        </summary>
        <p className="verbatim">{result || 'It gave no result.'}</p>
      </details>
    </li>
  );
}

export function ForgetButton({ name }: { name: string }): ReactNode {
  const [asking, setAsking] = useState(false);
  const [, navigate] = useLocation();
  const forget = (): Promise<void> =>
    request(reportingPath(name), { method: 'DELETE' }).then(() => navigate('/agents'));
  return (
    <>
      <Button icon={Unlink} onClick={() => setAsking(true)}>
        Forget
      </Button>
      {asking && (
        <ConfirmDialog title="Forget this agent?" yes="Forget it" act={forget} onClose={() => setAsking(false)}>
          <p>
            Its figures and its open cards go from here, and the agent keeps its own. It comes back if it checks in
            again, unless you revoke its token with <code>agentkit token revoke</code>.
          </p>
        </ConfirmDialog>
      )}
    </>
  );
}
