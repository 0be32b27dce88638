import { FlaskConical, MessageSquare, Play, Square } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { BuildView } from '../../domain/builder/view.ts';
import { chatHref } from '../chat/address.ts';
import { Button } from '../components/button.tsx';
import { post } from '../data/api.ts';
import { useAction } from '../data/use-action.ts';
import { BuildPill, Problems } from './build-status.tsx';
import { builderPath, ENGINES } from './data.ts';
import { ReviewNotice } from './review.tsx';
import { TestResults } from './test-results.tsx';

/** The agent, beside the session that builds it. `onTold` follows a message that it sends there. */
export function Panel({ build, onTold }: { build: BuildView; onTold(): void }): ReactNode {
  const { name, description, engine, triggers, tests, specError, review, pending, started, running, status } = build;
  const test = useAction(() => post(builderPath(name, 'test')));
  const startOrStop = useAction(() => post(builderPath(name, started ? 'stop' : 'start')));
  const blocked = specError !== null || review !== null;
  return (
    <aside className="build-panel" aria-label="The agent">
      <div className="stack">
        <header>
          <h2 className="truncate">{name}</h2>
          <span role="status">
            <BuildPill build={build} />
          </span>
        </header>
        {description && <p>{description}</p>}
        <p className="detail">
          {[`Runs on ${ENGINES[engine] ?? engine}`, ...triggers, running?.url].filter(Boolean).join(' · ')}
        </p>
        <Problems build={build} />
        <ReviewNotice build={build} />
        <div className="build-actions">
          <Button
            icon={FlaskConical}
            look={status === 'designed' && !blocked ? 'primary' : 'secondary'}
            disabled={blocked || tests.length === 0}
            {...test}
            busy={test.busy || pending !== null}
          >
            Run tests
          </Button>
          <Button
            icon={started ? Square : Play}
            look={status === 'tested' && !blocked ? 'primary' : 'secondary'}
            disabled={blocked && !started}
            {...startOrStop}
          >
            {started ? 'Stop' : 'Start'}
          </Button>
          {running?.url && (
            <Link className="button" href={chatHref(name)}>
              <MessageSquare /> Its chat
            </Link>
          )}
        </div>
      </div>
      <TestResults build={build} onTold={onTold} />
    </aside>
  );
}
