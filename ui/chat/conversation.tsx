import { ArrowLeft, MessageSquare } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Link, useLocation } from 'wouter';
import type { AgentView } from '../../domain/agent/presence.ts';
import { isOpen } from '../../domain/run/listing.ts';
import { dollars } from '../../domain/text.ts';
import { AgentPill, Obstacles } from '../agents/agent-status.tsx';
import { Button } from '../components/button.tsx';
import { Loaded } from '../components/loaded.tsx';
import { EmptyState } from '../components/states.tsx';
import { agentPath } from '../data/agents.ts';
import { post } from '../data/api.ts';
import { useHistory } from '../runs/run-list.tsx';
import { chatHref } from './address.ts';
import { Composer } from './composer.tsx';
import { Exchange } from './exchange.tsx';

const PAGE = 20;
const MOST_SHOWN = 500;

interface ConversationProps {
  agent: AgentView;
  agents: AgentView[];
  /** Absent until the first message is sent. */
  id?: string;
}

export function Conversation({ agent, agents, id }: ConversationProps): ReactNode {
  const [, navigate] = useLocation();
  const scroller = useRef<HTMLDivElement>(null);
  const onSent = ({ conversation }: { conversation: string }): void => {
    if (id === undefined) navigate(chatHref(agent.name, conversation));
    scroller.current?.scrollTo({ top: 0 });
  };
  return (
    <section className="chat" aria-label="Conversation">
      <header className="page-header">
        <Link className="button icon-button chat-back" data-look="quiet" href="/chat" aria-label="All conversations">
          <ArrowLeft />
        </Link>
        {id === undefined && agents.length > 1 ? (
          <select aria-label="Agent" value={agent.name} onChange={({ target }) => navigate(chatHref(target.value))}>
            {agents.map(({ name, title }) => (
              <option key={name} value={name}>
                {title}
              </option>
            ))}
          </select>
        ) : (
          <h2 className="truncate">
            <Link href={`/agents/${agent.name}`}>{agent.title}</Link>
          </h2>
        )}
        <AgentPill agent={agent} />
      </header>
      <div ref={scroller} className="chat-scroll">
        {id === undefined ? (
          <Greeting agent={agent} />
        ) : (
          <Messages agent={agent.name} id={id} empty={<Greeting agent={agent} />} />
        )}
      </div>
      <footer className="chat-column stack">
        <Obstacles agent={agent} />
        <Composer
          draft={`${agent.name} ${id ?? ''}`}
          placeholder={`Message ${agent.title}`}
          deliver={(message, init) =>
            post(`${agentPath(agent.name, 'chat')}?wait=false`, { message, conversation: id }, init)
          }
          onSent={onSent}
        />
      </footer>
    </section>
  );
}

function Greeting({ agent }: { agent: AgentView }): ReactNode {
  return (
    <EmptyState icon={MessageSquare} title={`Chat with ${agent.title}`}>
      {agent.description ||
        'Say what you need. It plans, does the work, and asks you before anything that needs a yes.'}
    </EmptyState>
  );
}

/** Without an `id`, all of the agent's runs are one conversation. */
export function Messages({ agent, id, empty }: { agent: string; id?: string; empty: ReactNode }): ReactNode {
  const [limit, setLimit] = useState(PAGE);
  return (
    <Loaded query={useHistory({ agent, conversation: id }, limit)}>
      {({ runs, next }) => {
        if (runs.length === 0) return empty;
        // A conversation's runs go one at a time, so only the oldest that is open needs following.
        const current = runs.findLast(isOpen);
        const costs = runs.flatMap(({ costUsd }) => costUsd ?? []);
        return (
          <div className="chat-column chat-messages">
            {next && limit < MOST_SHOWN && (
              <Button className="more" onClick={() => setLimit(limit + PAGE)}>
                Earlier messages
              </Button>
            )}
            {runs.toReversed().map((run) => (
              <Exchange key={run.id} run={run} current={current} />
            ))}
            {!next && !current && costs.length > 1 && (
              <p className="detail chat-total">
                {dollars(costs.reduce((sum, cost) => sum + cost))} for this conversation
              </p>
            )}
          </div>
        );
      }}
    </Loaded>
  );
}
