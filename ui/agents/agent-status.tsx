import { Bot, CirclePause, Play, PowerOff, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { AgentStatus, AgentView } from '../../domain/agent/presence.ts';
import { plural } from '../../domain/text.ts';
import { Button } from '../components/button.tsx';
import { Pill, type Tone } from '../components/pill.tsx';
import { EmptyState, Notice } from '../components/states.tsx';
import { RelativeTime } from '../components/time.tsx';
import { agentPath } from '../data/agents.ts';
import { post } from '../data/api.ts';
import { useAction } from '../data/use-action.ts';

const STATUSES: Record<AgentStatus, [label: string, tone: Tone]> = {
  idle: ['Idle', 'green'],
  working: ['Working', 'blue'],
  waiting: ['Waiting', 'amber'],
  paused: ['Paused', 'amber'],
  offline: ['Offline', 'grey'],
};

export function AgentPill({ agent: { status, problem } }: { agent: AgentView }): ReactNode {
  const [label, tone] = status === 'offline' && problem ? ['Cannot start', 'red' as const] : STATUSES[status];
  return <Pill tone={tone}>{label}</Pill>;
}

/** What an agent is doing, or why it is not, in a few words. */
export function Doing({ agent: { online, lastSeen, open, hold, problem } }: { agent: AgentView }): ReactNode {
  const counts = [
    open.working && `${open.working} running`,
    open.waiting && `${open.waiting} waiting for you`,
    open.queued && (online ? `${open.queued.toLocaleString()} queued` : plural(open.queued, 'open run')),
    online && problem && 'agent.yaml is broken',
  ].filter(Boolean);
  const why = hold && { paused: 'Paused by hand', limit: 'At its daily limit' }[hold.kind as string];
  if (online) return [hold && (why ?? 'Waiting for its model'), ...counts].filter(Boolean).join(' · ') || 'Online';
  return (
    <>
      {lastSeen ? (
        <>
          Last seen <RelativeTime at={lastSeen} />
        </>
      ) : (
        'Not running'
      )}
      {counts.map((count) => ` · ${count}`)}
    </>
  );
}

/** Whatever keeps an agent from its runs, and what to do about it. */
export function Obstacles({ agent }: { agent: AgentView }): ReactNode {
  const { online, hold, problem, local } = agent;
  return (
    <>
      {problem && (
        <Notice tone="red" icon={TriangleAlert}>
          {online ? 'It runs on its last good definition.' : 'It cannot start.'} Mend this:
          <p className="verbatim">{problem}</p>
        </Notice>
      )}
      {hold && (
        <Notice tone="amber" icon={CirclePause}>
          {hold.kind === 'paused' && local ? 'Paused. Its inputs queue up until you resume it.' : hold.message}
        </Notice>
      )}
      {!online && agent.reporting && (
        <Notice icon={PowerOff}>
          It has stopped, or cannot reach this manager. Your answers to its cards are kept until it checks in.
        </Notice>
      )}
      {!online && !problem && !agent.reporting && (
        <Notice icon={PowerOff}>
          It is offline, so its runs wait and its triggers do not fire. Start it with <code>agentkit run</code> in its
          folder.
        </Notice>
      )}
    </>
  );
}

export function PauseButton({ agent }: { agent: AgentView }): ReactNode {
  const paused = agent.hold?.kind === 'paused';
  const action = useAction(() => post(agentPath(agent.name, paused ? 'resume' : 'pause')));
  return (
    <Button icon={paused ? Play : CirclePause} look={paused ? 'primary' : 'secondary'} {...action}>
      {paused ? 'Resume' : 'Pause'}
    </Button>
  );
}

export function NoAgents(): ReactNode {
  return (
    <EmptyState icon={Bot} title="No agents yet">
      Make one with <code>agentkit init my-agent</code>, and start it with <code>agentkit run my-agent</code>.
    </EmptyState>
  );
}
