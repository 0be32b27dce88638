import '../components/layout.css';
import './chat.css';
import { useQuery } from '@tanstack/react-query';
import { Bot, SquarePen } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useParams, useSearchParams } from 'wouter';
import type { AgentView } from '../../domain/agent/presence.ts';
import type { ChatRow } from '../../domain/run/listing.ts';
import { NoAgents } from '../agents/agent-status.tsx';
import { Loaded } from '../components/loaded.tsx';
import { EmptyState } from '../components/states.tsx';
import { RelativeTime } from '../components/time.tsx';
import { AGENTS, agentPath, REFRESH_MS, useAgents } from '../data/agents.ts';
import { get } from '../data/api.ts';
import { RunIcon } from '../runs/run-status.tsx';
import { chatHref } from './address.ts';
import { Conversation } from './conversation.tsx';

export default function ChatPage(): ReactNode {
  return (
    <Loaded query={useAgents()}>
      {(agents) => {
        const [first, ...rest] = agents.filter(({ local }) => local);
        return first ? <Chats agents={[first, ...rest]} /> : <NoAgents />;
      }}
    </Loaded>
  );
}

function Chats({ agents }: { agents: [AgentView, ...AgentView[]] }): ReactNode {
  const named = useParams<{ agent?: string }>().agent;
  const conversation = useSearchParams()[0].get('c') ?? undefined;
  const chats = useQuery({
    queryKey: [AGENTS, 'conversations'],
    queryFn: () => get<ChatRow[]>(agentPath(undefined, 'conversations'), { limit: 200 }),
    refetchInterval: REFRESH_MS,
  });
  // Chosen once, so that a half-written message never changes its recipient.
  const [usual] = useState(agents.find(({ online }) => online) ?? agents[0]);
  const agent = agents.find(({ name }) => name === (named ?? usual.name));
  const isCurrent = (chat: ChatRow): boolean => chat.agent === agent?.name && chat.id === conversation;

  return (
    <div className="chats" data-open={named !== undefined || chats.data?.length === 0}>
      <nav className="chats-list" aria-label="Conversations">
        <header className="page-header">
          <h1>Chat</h1>
          <Link className="button" data-look="quiet" href={chatHref((agent ?? usual).name)}>
            <SquarePen /> New chat
          </Link>
        </header>
        <div className="page-body">
          <Loaded query={chats}>
            {(rows) => (
              <ul className="lines">
                {rows.map((chat) => (
                  <li key={`${chat.agent}/${chat.id}`}>
                    <Link className="line" href={chatHref(chat.agent, chat.id)} aria-current={isCurrent(chat)}>
                      <span className="line-main">
                        <strong className="truncate">{chat.title}</strong>
                        <span className="detail truncate">
                          {agents.length > 1 && `${chat.agent} · `}
                          <RelativeTime at={chat.lastAt} />
                        </span>
                      </span>
                      {chat.status !== 'done' && <RunIcon status={chat.status} />}
                    </Link>
                  </li>
                ))}
                {rows.length === 0 && <li className="line muted">Your conversations will be kept here.</li>}
              </ul>
            )}
          </Loaded>
        </div>
      </nav>
      {agent ? (
        <Conversation key={`${agent.name}/${conversation}`} agent={agent} agents={agents} id={conversation} />
      ) : (
        <EmptyState icon={Bot} title="There is no such agent here">
          An agent on another host has a chat on its own page. See <Link href="/agents">Agents</Link>.
        </EmptyState>
      )}
    </div>
  );
}
