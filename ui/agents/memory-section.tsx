import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { Lesson, MemoryPage } from '../../domain/agent/presence.ts';
import { IconButton } from '../components/button.tsx';
import { ConfirmDialog } from '../components/confirm-dialog.tsx';
import { ExactText } from '../components/exact-text.tsx';
import { Section } from '../components/layout.tsx';
import { Loaded } from '../components/loaded.tsx';
import { AGENTS, agentPath } from '../data/agents.ts';
import { get, request } from '../data/api.ts';

const SHOWN = 50;

export function MemorySection({ name }: { name: string }): ReactNode {
  const [q, setQ] = useState('');
  const [doomed, setDoomed] = useState<Lesson>();
  const memory = useQuery({
    queryKey: [AGENTS, name, 'memory', q],
    queryFn: ({ signal }) => get<MemoryPage>(agentPath(name, 'memory'), { q, limit: SHOWN }, signal),
    placeholderData: keepPreviousData,
  });
  const forget = ({ id }: Lesson): Promise<unknown> =>
    request(agentPath(name, 'memory', id), { method: 'DELETE' }).finally(() => setDoomed(undefined));
  const search = (q || !!memory.data?.total) && (
    <input
      type="search"
      aria-label="Search the memory"
      placeholder="Search"
      maxLength={500}
      value={q}
      onChange={({ target }) => setQ(target.value)}
    />
  );

  return (
    <Section title="Memory" aside={search}>
      <Loaded query={memory}>
        {({ pinned, lessons, total }) => (
          <>
            {pinned && !q && (
              <pre>
                <ExactText>{pinned}</ExactText>
              </pre>
            )}
            {total === 0 ? (
              <p className="nothing">
                {q
                  ? 'No lesson has these words.'
                  : 'No lessons yet. What a run learns shows here, for you to keep or remove.'}
              </p>
            ) : (
              <ul className="lines boxed">
                {lessons.map((lesson) => (
                  <LessonLine key={lesson.id} agent={name} lesson={lesson} onForget={() => setDoomed(lesson)} />
                ))}
              </ul>
            )}
            {total > SHOWN && (
              <p className="detail">
                The newest {SHOWN} of {total.toLocaleString()}. Search to find older ones.
              </p>
            )}
          </>
        )}
      </Loaded>
      {doomed && (
        <ConfirmDialog
          title="Forget this lesson?"
          yes="Forget"
          act={() => forget(doomed)}
          onClose={() => setDoomed(undefined)}
        >
          <p className="verbatim">{doomed.text}</p>
          <p className="muted">Later runs will not be told it. This cannot be undone.</p>
        </ConfirmDialog>
      )}
    </Section>
  );
}

function LessonLine({ agent, lesson, onForget }: { agent: string; lesson: Lesson; onForget(): void }): ReactNode {
  const [, day = lesson.heading, run] = /^(\S+) \(run ([\w-]+)\)$/.exec(lesson.heading) ?? [];
  return (
    <li className="line lesson">
      <div className="line-main">
        <p className="verbatim">
          <ExactText>{lesson.text}</ExactText>
        </p>
        <p className="detail">
          {day}
          {run && ' · '}
          {run && <Link href={`/runs/${agent}/${run}`}>the run that taught it</Link>}
        </p>
      </div>
      <IconButton icon={Trash2} label="Forget this lesson" onClick={onForget} />
    </li>
  );
}
