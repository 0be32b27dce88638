import '../components/layout.css';
import { Plus, Smartphone } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { Redirect } from 'wouter';
import type { AgentView } from '../../domain/agent/presence.ts';
import { Button } from '../components/button.tsx';
import { Section } from '../components/layout.tsx';
import { Loaded } from '../components/loaded.tsx';
import { useAgents } from '../data/agents.ts';
import { useHealth } from '../data/session.ts';
import { AgentList } from './agent-list.tsx';
import { ConnectDialog } from './connect-dialog.tsx';
import { isOnOwnMachine } from './reporting.ts';

const PhoneDialog = lazy(() => import('./phone-dialog.tsx'));

export default function AgentsPage(): ReactNode {
  const agents = useAgents();
  const own = useHealth().data?.agent;
  const [dialog, setDialog] = useState<'connect' | 'phone'>();
  const close = (): void => setDialog(undefined);
  if (own) return <Redirect to={`/agents/${own}`} replace />;
  return (
    <>
      <header className="page-header">
        <h1>Agents</h1>
        {isOnOwnMachine() && (
          <Button icon={Smartphone} onClick={() => setDialog('phone')}>
            Sign in a phone
          </Button>
        )}
      </header>
      <div className="page-body">
        <Loaded query={agents}>
          {(all) => (
            <div className="sheet">
              <Here agents={all.filter(({ reporting }) => !reporting)} />
              <ReportingIn agents={all.filter(({ reporting }) => reporting)} connect={() => setDialog('connect')} />
            </div>
          )}
        </Loaded>
      </div>
      {dialog === 'connect' && <ConnectDialog onClose={close} />}
      <Suspense>{dialog === 'phone' && <PhoneDialog onClose={close} />}</Suspense>
    </>
  );
}

function Here({ agents }: { agents: AgentView[] }): ReactNode {
  return (
    <Section title="Managed here">
      {agents.length > 0 ? (
        <AgentList agents={agents} boxed />
      ) : (
        <p className="nothing">
          No agents yet. Make one with <code>agentkit init my-agent</code>, and start it with{' '}
          <code>agentkit run my-agent</code>.
        </p>
      )}
    </Section>
  );
}

function ReportingIn({ agents, connect }: { agents: AgentView[]; connect(): void }): ReactNode {
  const offer = isOnOwnMachine() && (
    <Button icon={Plus} onClick={connect}>
      Connect one from elsewhere
    </Button>
  );
  return (
    <Section title="Reporting in" aside={offer}>
      {agents.length > 0 ? (
        <AgentList agents={agents} boxed />
      ) : (
        <p className="nothing">
          An agent on another machine can check in here, and put its cards in this Inbox.
          {!offer && ' To connect one, open this page on the manager’s own machine.'}
        </p>
      )}
    </Section>
  );
}
