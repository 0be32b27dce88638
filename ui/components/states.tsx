import './states.css';
import { CircleAlert, LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { messageOf } from '../../domain/errors.ts';
import { Button } from './button.tsx';
import type { Tone } from './pill.tsx';

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  children?: ReactNode;
  action?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, action }: EmptyStateProps): ReactNode {
  return (
    <div className="state">
      <Icon strokeWidth={1.25} />
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {action}
    </div>
  );
}

export function ErrorState({ error, retry }: { error: unknown; retry: () => unknown }): ReactNode {
  return (
    <EmptyState
      icon={CircleAlert}
      title="This could not be loaded"
      action={<Button onClick={() => retry()}>Try again</Button>}
    >
      <span role="alert">{messageOf(error)}</span>
    </EmptyState>
  );
}

/** Fades in late, so that a quick load shows no flash. */
export function Loading({ children = 'Loading…' }: { children?: ReactNode }): ReactNode {
  return (
    <div className="state loading" role="status">
      <Spinner />
      {children}
    </div>
  );
}

export function Spinner(): ReactNode {
  return <LoaderCircle className="spinner" />;
}

interface NoticeProps {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}

/** A message in the flow of the page. A red one is read out when it appears. */
export function Notice({ tone = 'grey', icon: Icon = CircleAlert, children }: NoticeProps): ReactNode {
  return (
    <div className="notice" data-tone={tone} role={tone === 'red' ? 'alert' : undefined}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}
