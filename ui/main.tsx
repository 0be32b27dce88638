import './styles/base.css';
import { CSPProvider } from '@base-ui/react/csp-provider';
import { QueryClientProvider } from '@tanstack/react-query';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { App } from './app/app.tsx';
import { Toasts } from './components/toast.tsx';
import { queryClient } from './data/api.ts';
import { signIn } from './data/session.ts';
import { takeTokenFromAddress } from './data/token.ts';

const offered = takeTokenFromAddress();
// Tried before it is kept, or any link could sign the owner out.
if (offered) await signIn(offered).catch(() => {});

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <CSPProvider disableStyleElements>
      <QueryClientProvider client={queryClient}>
        <App />
        <Toasts />
      </QueryClientProvider>
    </CSPProvider>
  </StrictMode>,
);
