import './signed-out.css';
import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { Button } from '../components/button.tsx';
import { Notice } from '../components/states.tsx';
import { signIn } from '../data/session.ts';

export function SignedOut(): ReactNode {
  const [token, setToken] = useState('');
  const signingIn = useMutation({ mutationFn: signIn });
  return (
    <main className="alone">
      <form
        className="signed-out"
        onSubmit={(event) => {
          event.preventDefault();
          signingIn.mutate(token);
        }}
      >
        <img src="/assets/icon.svg" alt="" width={40} height={40} />
        <h1>Sign in to agentkit</h1>
        {location.pathname === '/sign-in' && (
          <Notice tone="amber">This sign-in link has been used or has expired.</Notice>
        )}
        <p className="muted">
          Open the sign-in link that agentkit printed when it started. Or make a token on that machine, and paste it
          here:
        </p>
        <pre>agentkit token create my-browser --role owner</pre>
        <label className="field">
          Owner token
          <input
            type="password"
            autoComplete="current-password"
            placeholder="ak_…"
            required
            value={token}
            onChange={(event) => setToken(event.target.value)}
          />
        </label>
        {signingIn.error && <Notice tone="red">{signingIn.error.message}</Notice>}
        <Button type="submit" look="primary" busy={signingIn.isPending}>
          Sign in
        </Button>
      </form>
    </main>
  );
}
