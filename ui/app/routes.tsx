import { Compass } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { Link, Redirect, Route, Switch } from 'wouter';
import { EmptyState } from '../components/states.tsx';
import { useHealth } from '../data/session.ts';

// Each page is a chunk of its own, fetched when it is first opened.
const InboxPage = lazy(() => import('../inbox/inbox-page.tsx'));

export function Routes(): ReactNode {
  const start = useHealth().data?.agent ? '/chat' : '/home';
  return (
    <Switch>
      <Route path="/inbox/:card?" component={InboxPage} />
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
