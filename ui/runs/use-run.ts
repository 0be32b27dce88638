import { useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import type { Draft } from '../../domain/run/draft.ts';
import type { RunEvent } from '../../domain/run/events.ts';
import { endOf, type RunHistory } from '../../domain/run/summary.ts';
import { agentPath, refreshLists } from '../data/agents.ts';
import { get } from '../data/api.ts';
import { useEventStream } from '../data/event-stream.ts';

export interface LiveRun {
  data: RunHistory | undefined;
  draft: Draft | undefined;
  error: unknown;
  refetch(): unknown;
}

/** What makes a draft stale: the log now has its text, or it never will. */
const AFTER_DRAFT = ['ceo_thinking', 'plan', 'act', 'error', 'step_started', 'end'];

/**
 * A run's log. With `follow` it grows as the run goes on, which takes the page's one stream; without, it is fetched
 * again when `version` changes. The component must be keyed by the run.
 */
export function useRun(agent: string, id: string, { follow, version }: { follow: boolean; version?: string }): LiveRun {
  const path = agentPath(agent, 'runs', id);
  const fetched = useQuery({
    queryKey: ['run', agent, id, version],
    queryFn: () => get<RunHistory>(path),
    placeholderData: (previous) => previous,
    refetchOnWindowFocus: false,
  });
  const [heard, setHeard] = useState<RunEvent[]>([]);
  const [draft, setDraft] = useState<Draft>();
  const data = heard.length > (fetched.data?.length ?? 0) ? (heard as unknown as RunHistory) : fetched.data;

  useEventStream<RunEvent | Draft>(follow && data && !endOf(data) ? `${path}/events?drafts=true` : undefined, {
    onEvents(news) {
      const events = news.filter((event) => event.type !== 'draft');
      // A stream that is opened anew starts over.
      if (events.length > 0) setHeard((before) => (events[0]?.type === 'start' ? events : [...before, ...events]));
      setDraft((before) => news.findLast((event) => event.type === 'draft') ?? before);
      if (events.some(({ type }) => type === 'end' || type === 'waiting')) void refreshLists();
    },
  });

  const stale = draft && data?.some(({ type, t }) => AFTER_DRAFT.includes(type) && t > draft.t);
  return { data, draft: stale ? undefined : draft, error: fetched.error, refetch: fetched.refetch };
}
