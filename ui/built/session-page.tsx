import '../chat/chat.css';
import { CirclePause, MessageSquare, SlidersHorizontal } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Link } from 'wouter';
import type { BuildView } from '../../domain/builder/view.ts';
import { Composer } from '../chat/composer.tsx';
import { Messages } from '../chat/conversation.tsx';
import { DetailHeader } from '../components/layout.tsx';
import { EmptyState, Notice } from '../components/states.tsx';
import { BuildPill, OpenSessionButton, WithBuild } from './build-status.tsx';
import { tellSession } from './data.ts';
import { Panel } from './panel.tsx';

export default function SessionPage(): ReactNode {
  return <WithBuild>{(build) => <Session key={build.name} build={build} />}</WithBuild>;
}

function Session({ build }: { build: BuildView }): ReactNode {
  const { name, title, session } = build;
  // Only a narrow screen shows one at a time.
  const [pane, setPane] = useState<'session' | 'agent'>('session');
  const scroller = useRef<HTMLDivElement>(null);
  const showLatest = (): void => {
    setPane('session');
    scroller.current?.scrollTo({ top: 0 });
  };
  const greeting = (
    <EmptyState
      icon={MessageSquare}
      title={session ? 'What should change?' : 'This agent has no session'}
      action={!session && <OpenSessionButton name={name} />}
    >
      A session reads the agent's files, and changes them as you ask.
    </EmptyState>
  );
  return (
    <>
      <DetailHeader back="/built" section="Built" title={title}>
        <Link className="button" href={`/built/${name}/details`}>
          <SlidersHorizontal /> Details
        </Link>
      </DetailHeader>
      <div className="build-panes">
        <button type="button" aria-pressed={pane === 'session'} onClick={() => setPane('session')}>
          Session {session?.attention && <BuildPill build={build} />}
        </button>
        <button type="button" aria-pressed={pane === 'agent'} onClick={() => setPane('agent')}>
          Agent {!session?.attention && <BuildPill build={build} />}
        </button>
      </div>
      <div className="build" data-pane={pane}>
        <section className="chat" aria-label="Build session">
          <div ref={scroller} className="chat-scroll">
            {session ? <Messages agent={session.id} empty={greeting} /> : greeting}
          </div>
          {session && (
            <footer className="chat-column stack">
              {session.obstacle && (
                <Notice tone="amber" icon={CirclePause}>
                  {session.obstacle}
                </Notice>
              )}
              <Composer
                draft={session.id}
                placeholder="Ask for a change"
                deliver={(text, init) => tellSession(name, text, init)}
                onSent={showLatest}
              />
            </footer>
          )}
        </section>
        <Panel build={build} onTold={showLatest} />
      </div>
    </>
  );
}
