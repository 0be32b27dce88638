import './shell.css';
import { Activity, Bot, Hammer, House, Inbox, LogOut, type LucideIcon, MessageSquare, WifiOff } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Link, useLocation } from 'wouter';
import type { PAGE_PATHS } from '../../domain/pages.ts';
import { IconButton } from '../components/button.tsx';
import { toastError } from '../components/toast.tsx';
import { useLiveCards } from '../data/live-cards.ts';
import { useOutbox } from '../data/outbox.ts';
import { signOut, useHealth, useSession } from '../data/session.ts';
import { useWaitingCount } from '../data/waiting.ts';

const SECTIONS: { path: (typeof PAGE_PATHS)[number]; label: string; icon: LucideIcon }[] = [
  { path: '/home', label: 'Home', icon: House },
  { path: '/inbox', label: 'Inbox', icon: Inbox },
  { path: '/chat', label: 'Chat', icon: MessageSquare },
  { path: '/runs', label: 'Runs', icon: Activity },
  { path: '/agents', label: 'Agents', icon: Bot },
  { path: '/built', label: 'Built', icon: Hammer },
];

/** The frame around every page: a sidebar on a desktop, and a tab bar on a phone. */
export function Shell({ children }: { children: ReactNode }): ReactNode {
  const [location] = useLocation();
  const lost = useLiveCards();
  useOutbox();
  const waiting = useWaitingCount();
  const health = useHealth().data;
  const name = health?.agent ?? 'agentkit';
  // Only the manager builds agents.
  const sections = SECTIONS.filter(({ path }) => path !== '/built' || (health && !health.agent));
  const session = useSession().data;
  const current = SECTIONS.find(({ path }) => `${location}/`.startsWith(`${path}/`));

  useEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${current ? `${current.label} · ` : ''}${name}`;
  }, [waiting, current, name]);

  return (
    <div className="shell">
      <a className="skip-link" href="#page">
        Skip to the page
      </a>
      <nav className="shell-nav" aria-label="Pages">
        <div className="shell-brand">
          <img src="/assets/icon.svg" alt="" width={20} height={20} />
          <span className="truncate">{name}</span>
        </div>
        {sections.map(({ path, label, icon: Icon }) => (
          <Link key={path} href={path} className="shell-link" aria-current={path === current?.path && 'page'}>
            <Icon />
            <span>{label}</span>
            {path === '/inbox' && !!waiting && (
              <span className="shell-count">
                {waiting.toLocaleString()}
                <span className="visually-hidden"> waiting</span>
              </span>
            )}
          </Link>
        ))}
        <div className="shell-session">
          <span className="truncate">{session?.name}</span>
          <IconButton icon={LogOut} label="Sign out" onClick={() => signOut().catch(toastError)} />
        </div>
      </nav>
      <main id="page" className="shell-page" tabIndex={-1}>
        {children}
      </main>
      <div className="shell-status" role="status">
        {lost && (
          <p>
            <WifiOff /> Connection lost. Reconnecting…
          </p>
        )}
      </div>
    </div>
  );
}
