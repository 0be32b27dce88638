import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Redirect, useParams } from 'wouter';
import { Loaded } from '../components/loaded.tsx';
import { agentPath } from '../data/agents.ts';
import { get } from '../data/api.ts';

/** For a link that has only the run's id. */
export default function FindRun(): ReactNode {
  const { id } = useParams<{ id: string }>();
  const found = useQuery({
    queryKey: ['agent of run', id],
    queryFn: () => get<{ agent: string }>(agentPath(undefined, 'runs', id)),
  });
  return <Loaded query={found}>{({ agent }) => <Redirect to={`/runs/${agent}/${id}`} replace />}</Loaded>;
}
