import '../components/layout.css';
import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { Loaded } from '../components/loaded.tsx';
import { useAgents } from '../data/agents.ts';
import { useHealth } from '../data/session.ts';
import { AgentList } from './agent-list.tsx';
import { NoAgents } from './agent-status.tsx';

export default function AgentsPage(): ReactNode {
  const agents = useAgents();
  const own = useHealth().data?.agent;
  if (own) return <Redirect to={`/agents/${own}`} replace />;
  return (
    <>
      <header className="page-header">
        <h1>Agents</h1>
      </header>
      <div className="page-body">
        <Loaded query={agents}>{(all) => (all.length > 0 ? <AgentList agents={all} /> : <NoAgents />)}</Loaded>
      </div>
    </>
  );
}
