import '../agents/agents.css';
import '../chat/chat.css';
import { Download, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { BuildView } from '../../domain/builder/view.ts';
import { Fields } from '../cards/tool-input.tsx';
import { Composer } from '../chat/composer.tsx';
import { Button } from '../components/button.tsx';
import { ConfirmDialog } from '../components/confirm-dialog.tsx';
import { DetailHeader, Section } from '../components/layout.tsx';
import { toasts } from '../components/toast.tsx';
import { request, send } from '../data/api.ts';
import { useAction } from '../data/use-action.ts';
import { BuildPill, Problems, WithBuild } from './build-status.tsx';
import { builderPath, tellSession } from './data.ts';
import { Executables } from './executables.tsx';
import { FileEditor } from './file-editor.tsx';
import { ReviewNotice } from './review.tsx';

export default function DetailsPage(): ReactNode {
  return <WithBuild>{(build) => <Details key={build.name} build={build} />}</WithBuild>;
}

function Details({ build }: { build: BuildView }): ReactNode {
  const { name, title, description, dir, analysis, specError } = build;
  const [, navigate] = useLocation();
  const download = useAction(() => saveArchive(name));
  const [deleting, setDeleting] = useState(false);
  return (
    <>
      <DetailHeader back={`/built/${name}`} section={title} title="Details">
        <Button icon={Download} disabled={specError !== null} {...download}>
          Download
        </Button>
      </DetailHeader>
      <div className="page-body">
        <div className="sheet">
          <div className="stack">
            <div className="agent-intro">
              <h2>{title}</h2>
              <BuildPill build={build} />
              {description && <p>{description}</p>}
              <p className="detail">{dir}</p>
            </div>
            <Problems build={build} />
            <ReviewNotice build={build} />
          </div>
          <Section title="Ask for a change">
            <Composer
              draft={`change ${name}`}
              placeholder="What should be different?"
              focused={false}
              deliver={(text, init) => tellSession(name, text, init)}
              onSent={() => navigate(`/built/${name}`)}
            />
          </Section>
          <Section title="Analysis">
            {analysis ? <Fields value={readable(analysis)} /> : <p className="nothing">It has no analysis yet.</p>}
          </Section>
          <FileEditor build={build} />
          <Executables build={build} />
          <div>
            <Button look="danger" icon={Trash2} onClick={() => setDeleting(true)}>
              Delete this agent
            </Button>
          </div>
        </div>
      </div>
      {deleting && <DeleteDialog build={build} onClose={() => setDeleting(false)} />}
    </>
  );
}

/** Not a plain link, which could not say why it was refused. */
async function saveArchive(name: string): Promise<void> {
  const archive = await (await send(builderPath(name, 'download'), {})).blob();
  const href = URL.createObjectURL(archive);
  Object.assign(document.createElement('a'), { href, download: `${name}.tar.gz` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** An item such as a tool's name and reason reads better as a line than as a table within a table. */
function readable(analysis: Record<string, unknown>): object {
  const line = (item: unknown): unknown =>
    item && typeof item === 'object' && Object.values(item).every((part) => typeof part === 'string')
      ? Object.values(item).join(': ')
      : item;
  return Object.fromEntries(
    Object.entries(analysis).map(([key, value]) => {
      const items = Array.isArray(value) ? value.map(line) : [value];
      return [key, items.length > 1 ? items : (items[0] ?? 'None')];
    }),
  );
}

function DeleteDialog({ build: { name, title, session }, onClose }: { build: BuildView; onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const remove = async (): Promise<void> => {
    await request(builderPath(name), { method: 'DELETE' });
    navigate('/built');
    toasts.add({ title: `Deleted ${title}` });
  };
  return (
    <ConfirmDialog title={`Delete ${title}?`} yes="Delete" act={remove} onClose={onClose}>
      <p>
        This stops the agent, and removes its folder with its memory, runs, work and attachments. It cannot be undone.
        {session && ' The conversation is kept, and can be found under Runs.'}
      </p>
    </ConfirmDialog>
  );
}
