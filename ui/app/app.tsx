import { type ReactNode, Suspense } from 'react';
import { ErrorBoundary } from 'react-error-boundary';
import { useLocation } from 'wouter';
import { ErrorState, Loading } from '../components/states.tsx';
import { useHealth, useSession } from '../data/session.ts';
import { Routes } from './routes.tsx';
import { Shell } from './shell.tsx';
import { SignedOut } from './signed-out.tsx';

export function App(): ReactNode {
  const session = useSession();
  const health = useHealth();
  const [path] = useLocation();

  if (session.data === null) return <SignedOut />;
  if (!session.data || health.isPending) {
    return (
      <main className="alone">
        {session.error ? <ErrorState error={session.error} retry={session.refetch} /> : <Loading />}
      </main>
    );
  }
  return (
    <Shell>
      <ErrorBoundary
        resetKeys={[path]}
        fallbackRender={({ error }) => <ErrorState error={error} retry={() => location.reload()} />}
      >
        <Suspense fallback={<Loading />}>
          <Routes />
        </Suspense>
      </ErrorBoundary>
    </Shell>
  );
}
