import { Compass } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { Link, Redirect, Route, Switch } from 'wouter';
import { EmptyState } from '../components/states.tsx';
import { useHealth } from '../data/session.ts';
import InboxPage from '../inbox/inbox-page.tsx';

// The Inbox comes with the app, as a notification leads there. Each other page is fetched when it is first opened.
const HomePage = lazy(() => import('../home/home-page.tsx'));
const ChatPage = lazy(() => import('../chat/chat-page.tsx'));
const RunsPage = lazy(() => import('../runs/runs-page.tsx'));
const FindRun = lazy(() => import('../runs/find-run.tsx'));
const RunPage = lazy(() => import('../runs/run-page.tsx'));
const AgentsPage = lazy(() => import('../agents/agents-page.tsx'));
const AgentPage = lazy(() => import('../agents/agent-page.tsx'));
const BuiltPage = lazy(() => import('../built/built-page.tsx'));
const SessionPage = lazy(() => import('../built/session-page.tsx'));
const DetailsPage = lazy(() => import('../built/details-page.tsx'));
const KeptSession = lazy(() => import('../built/kept-session.tsx'));

export function Routes(): ReactNode {
  const isManager = !useHealth().data?.agent;
  const start = isManager ? '/home' : '/chat';
  return (
    <Switch>
      <Route path="/inbox/:card?" component={InboxPage} />
      <Route path="/home" component={HomePage} />
      <Route path="/chat/:agent?" component={ChatPage} />
      <Route path="/runs" component={RunsPage} />
      <Route path="/runs/:id" component={FindRun} />
      <Route path="/runs/:agent/:id" component={RunPage} />
      <Route path="/agents" component={AgentsPage} />
      <Route path="/agents/:name" component={AgentPage} />
      {isManager && (
        <>
          <Route path="/built" component={BuiltPage} />
          <Route path="/built/-/:id" component={KeptSession} />
          <Route path="/built/:name" component={SessionPage} />
          <Route path="/built/:name/details" component={DetailsPage} />
        </>
      )}
      <Route path={/^\/(sign-in)?$/}>
        <Redirect to={start} replace />
      </Route>
      <Route>
        <EmptyState icon={Compass} title="There is no page here">
          Check the address, or go to the <Link href="/inbox">Inbox</Link>.
        </EmptyState>
      </Route>
    </Switch>
  );
}
