import { keepPreviousData, type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { RunRow, RunRows } from '../../domain/run/listing.ts';
import { dollars } from '../../domain/text.ts';
import { RelativeTime } from '../components/time.tsx';
import { AGENTS, agentPath, REFRESH_MS } from '../data/agents.ts';
import { get } from '../data/api.ts';
import { durationText, RUN_LOOKS, RunIcon } from './run-status.tsx';

export interface HistoryFilter {
  agent?: string;
  q?: string;
  status?: string;
  conversation?: string;
  cursor?: string;
}

export function useHistory({ agent, ...filter }: HistoryFilter, limit: number): UseQueryResult<RunRows> {
  return useQuery({
    queryKey: [AGENTS, agent, 'history', filter, limit],
    queryFn: ({ signal }) => get<RunRows>(agentPath(agent, 'history'), { ...filter, limit }, signal),
    refetchInterval: REFRESH_MS,
    placeholderData: keepPreviousData,
  });
}

/** A boxed list is about one agent, and so does not name it. */
export function RunList({ runs, boxed }: { runs: RunRow[]; boxed?: boolean }): ReactNode {
  return (
    <ul className={boxed ? 'lines boxed' : 'lines'}>
      {runs.map((run) => (
        <li key={`${run.agent}/${run.id}`}>
          <Link className="line run-line" href={`/runs/${run.agent}/${run.id}`}>
            <RunIcon status={run.status} />
            <span className="line-main">
              <strong className="truncate">{run.input || 'No input'}</strong>
              <span className="detail truncate">
                {[!boxed && run.agent, run.source, gistOf(run)].filter(Boolean).join(' · ')}
              </span>
            </span>
            <RunFigures ms={run.ms} costUsd={run.costUsd} at={run.startedAt} />
          </Link>
        </li>
      ))}
    </ul>
  );
}

/** The end of a `.run-line`. */
export function RunFigures({ ms, costUsd, at }: Pick<RunRow, 'ms' | 'costUsd'> & { at: string }): ReactNode {
  return (
    <>
      <span className="detail run-figure">{ms !== undefined && durationText(ms)}</span>
      <span className="detail run-figure">{costUsd !== null && dollars(costUsd)}</span>
      <span className="detail run-time">
        <RelativeTime at={at} />
      </span>
    </>
  );
}

function gistOf({ reason, result, status }: RunRow): string {
  return reason || result?.replace(/\*\*|`|^#+ /g, '') || RUN_LOOKS[status].label;
}
