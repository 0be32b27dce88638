import '../chat/chat.css';
import { MessageSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { Redirect, useParams } from 'wouter';
import { Messages } from '../chat/conversation.tsx';
import { DetailHeader } from '../components/layout.tsx';
import { Loaded } from '../components/loaded.tsx';
import { EmptyState, Notice } from '../components/states.tsx';
import { useBuilds } from './data.ts';

/** A session by its own name, as its runs have it. It can still be read when its agent has been deleted. */
export default function KeptSession(): ReactNode {
  const { id } = useParams<{ id: string }>();
  return (
    <Loaded query={useBuilds()}>
      {(builds) => {
        const build = builds.find(({ session }) => session?.id === id);
        if (build) return <Redirect to={`/built/${build.name}`} replace />;
        return (
          <>
            <DetailHeader back="/built" section="Built" title={id} />
            <section className="chat kept-session" aria-label="Build session">
              <div className="chat-scroll">
                <Messages agent={id} empty={<EmptyState icon={MessageSquare} title="Nothing was said here" />} />
              </div>
              <footer className="chat-column">
                <Notice>This session is closed, because its agent was deleted.</Notice>
              </footer>
            </section>
          </>
        );
      }}
    </Loaded>
  );
}
