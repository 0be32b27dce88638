import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Grant } from '../../domain/cards/grant.ts';
import { Button } from '../components/button.tsx';
import { ExactText } from '../components/exact-text.tsx';
import { Section } from '../components/layout.tsx';
import { RelativeTime } from '../components/time.tsx';
import { AGENTS, agentPath } from '../data/agents.ts';
import { get, request } from '../data/api.ts';
import { useAction } from '../data/use-action.ts';

/** The calls that go through without asking, for now. Most agents have none, and then show nothing. */
export function GrantsSection({ name }: { name: string }): ReactNode {
  const { data: grants = [] } = useQuery({
    queryKey: [AGENTS, name, 'grants'],
    queryFn: ({ signal }) => get<Grant[]>(agentPath(name, 'grants'), {}, signal),
  });
  if (grants.length === 0) return null;
  return (
    <Section title="Allowed for a while">
      <ul className="lines boxed">
        {grants.map((grant) => (
          <GrantLine key={grant.id} agent={name} grant={grant} />
        ))}
      </ul>
    </Section>
  );
}

function GrantLine({ agent, grant: { id, tool, matching, until, by } }: { agent: string; grant: Grant }): ReactNode {
  const revoke = useAction(() => request(agentPath(agent, 'grants', id), { method: 'DELETE' }));
  const limits = Object.entries(matching).map(([name, value]) => `${name} is ${JSON.stringify(value)}`);
  return (
    <li className="line lesson">
      <div className="line-main">
        <p className="verbatim">
          <code>{tool}</code>{' '}
          <ExactText>{limits.length > 0 ? `when ${limits.join(' and ')}` : 'with any input'}</ExactText>
        </p>
        <p className="detail">
          Allowed by {by} · ends <RelativeTime at={until} />
        </p>
      </div>
      <Button {...revoke}>Revoke</Button>
    </li>
  );
}
