import '../components/layout.css';
import './built.css';
import { Hammer, KeyRound, MessageSquarePlus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation, useParams } from 'wouter';
import type { BuildStatus, BuildView } from '../../domain/builder/view.ts';
import { Button } from '../components/button.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Pill, type Tone } from '../components/pill.tsx';
import { EmptyState, Notice } from '../components/states.tsx';
import { ApiError } from '../data/api.ts';
import { useAction } from '../data/use-action.ts';
import { tellSession, useBuild } from './data.ts';

const STATUSES: Record<BuildStatus, [label: string, tone: Tone]> = {
  designing: ['Designing', 'blue'],
  designed: ['Not tested', 'grey'],
  'needs-fixing': ['Needs fixing', 'red'],
  testing: ['Testing', 'blue'],
  tested: ['Tested', 'green'],
  failing: ['Failing', 'red'],
  running: ['Running', 'green'],
};

export function BuildPill({ build: { status, session, review, startError } }: { build: BuildView }): ReactNode {
  if (session?.attention) return <Pill tone="amber">Waiting for you</Pill>;
  if (review && !session?.busy) return <Pill tone="amber">Needs review</Pill>;
  if (startError) return <Pill tone="red">Cannot start</Pill>;
  const [label, tone] = STATUSES[status];
  return <Pill tone={tone}>{label}</Pill>;
}

/** The built agent that the address names. */
export function WithBuild({ children }: { children(build: BuildView): ReactNode }): ReactNode {
  const query = useBuild(useParams<{ name: string }>().name);
  if (!(query.error instanceof ApiError && query.error.status === 404))
    return <Loaded query={query}>{children}</Loaded>;
  return (
    <EmptyState icon={Hammer} title="There is no such built agent">
      It may have been deleted. See <Link href="/built">all built agents</Link>.
    </EmptyState>
  );
}

/** What keeps it from running. A session that is at work will mend its own draft. */
export function Problems({ build }: { build: BuildView }): ReactNode {
  const { specError, testsError, startError, missingEnv, session } = build;
  const broken = !session?.running && [specError, testsError].filter(Boolean).join('\n');
  return (
    <>
      {broken && (
        <Notice tone="red">
          <p className="verbatim">{broken}</p>
        </Notice>
      )}
      {startError && (
        <Notice tone="red">
          <p className="verbatim">It cannot start, and keeps trying. {startError}</p>
        </Notice>
      )}
      {missingEnv.length > 0 && (
        <Notice tone="amber" icon={KeyRound}>
          It needs <code>{missingEnv.join(', ')}</code>. Set {missingEnv.length > 1 ? 'them' : 'it'} where the manager
          starts, and restart the manager.
        </Notice>
      )}
    </>
  );
}

export function OpenSessionButton({ name }: { name: string }): ReactNode {
  const [, navigate] = useLocation();
  const action = useAction(() => tellSession(name).then(() => navigate(`/built/${name}`)));
  return (
    <Button icon={MessageSquarePlus} {...action}>
      Open a session for it
    </Button>
  );
}
