import '../agents/agents.css';
import { Hammer, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { BuildView } from '../../domain/builder/view.ts';
import { Button } from '../components/button.tsx';
import { Loaded } from '../components/loaded.tsx';
import { EmptyState } from '../components/states.tsx';
import { RelativeTime } from '../components/time.tsx';
import { BuildDialog } from './build-dialog.tsx';
import { BuildPill, OpenSessionButton } from './build-status.tsx';
import { useBuilds } from './data.ts';

export default function BuiltPage(): ReactNode {
  const [describing, setDescribing] = useState(false);
  const none = (
    <EmptyState
      icon={Hammer}
      title="Describe a job, and get an agent"
      action={<Button onClick={() => setDescribing(true)}>Describe a job</Button>}
    >
      A session writes the agent and its tests, and asks you what only you know.
    </EmptyState>
  );
  return (
    <>
      <header className="page-header">
        <h1>Built</h1>
        <Button look="primary" icon={Plus} onClick={() => setDescribing(true)}>
          Build an agent
        </Button>
      </header>
      <div className="page-body">
        <Loaded query={useBuilds()}>
          {(builds) =>
            builds.length === 0 ? (
              none
            ) : (
              <ul className="lines agent-lines built-lines">
                {builds.map((build) => (
                  <BuildLine key={build.name} build={build} />
                ))}
              </ul>
            )
          }
        </Loaded>
      </div>
      {describing && <BuildDialog onClose={() => setDescribing(false)} />}
    </>
  );
}

function BuildLine({ build }: { build: BuildView }): ReactNode {
  const { name, title, description, task, results, session, updatedAt } = build;
  return (
    <li>
      <Link className="line" href={session ? `/built/${name}` : `/built/${name}/details`}>
        <span className="avatar" aria-hidden>
          {[...title][0]}
        </span>
        <span className="line-main">
          <strong className="truncate">{title}</strong>
          <span className="detail truncate">{description || task || 'No description'}</span>
        </span>
        <span className="agent-today detail">
          {results && (
            <span>
              {results.passed} of {results.total} passed{results.outdated && ', out of date'}
            </span>
          )}
          <RelativeTime at={updatedAt} />
        </span>
        <span className="built-pill">
          <BuildPill build={build} />
        </span>
      </Link>
      {!session && <OpenSessionButton name={name} />}
    </li>
  );
}
