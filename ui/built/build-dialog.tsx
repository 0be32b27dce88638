import { useMutation } from '@tanstack/react-query';
import { Paperclip, X } from 'lucide-react';
import prettyBytes from 'pretty-bytes';
import { type ReactNode, useRef, useState } from 'react';
import { useLocation } from 'wouter';
import type { BuildView } from '../../domain/builder/view.ts';
import { Button, IconButton } from '../components/button.tsx';
import { Dialog } from '../components/dialog.tsx';
import { Notice } from '../components/states.tsx';
import { post, request, withQuery } from '../data/api.ts';
import { ENGINES } from './data.ts';

const DRAFT_KEY = 'build task';

/** What is typed outlasts a reload, or a press beside the dialog. */
export function BuildDialog({ onClose }: { onClose(): void }): ReactNode {
  const [, navigate] = useLocation();
  const field = useRef<HTMLTextAreaElement>(null);
  const picker = useRef<HTMLInputElement>(null);
  const [task, setTask] = useState(() => sessionStorage.getItem(DRAFT_KEY) ?? '');
  const [files, setFiles] = useState<File[]>([]);
  const attach = (added: File[]): void =>
    setFiles([...files.filter(({ name }) => !added.some((file) => file.name === name)), ...added]);

  const { mutate, isPending, error } = useMutation({
    async mutationFn(form: FormData) {
      const attachments = await Promise.all(files.map(upload));
      return post<BuildView>('/api/builder', { ...Object.fromEntries(form), task, attachments });
    },
    onSuccess({ name }) {
      sessionStorage.removeItem(DRAFT_KEY);
      navigate(`/built/${name}`);
    },
  });

  return (
    <Dialog title="Build an agent" onClose={onClose} initialFocus={field}>
      <form
        className="stack build-form"
        onSubmit={(event) => {
          event.preventDefault();
          if (!isPending) mutate(new FormData(event.currentTarget));
        }}
      >
        <label className="field">
          What should it do?
          <textarea
            ref={field}
            required
            placeholder="Every weekday morning, read yesterday's support tickets and write me a summary of what customers struggled with."
            value={task}
            onChange={({ target }) => {
              setTask(target.value);
              sessionStorage.setItem(DRAFT_KEY, target.value);
            }}
            onKeyDown={(event) =>
              event.key === 'Enter' && (event.metaKey || event.ctrlKey) && event.currentTarget.form?.requestSubmit()
            }
          />
        </label>
        {files.length > 0 && (
          <ul className="lines boxed" aria-label="Attachments">
            {files.map((file) => (
              <li key={file.name} className="line attached">
                <Paperclip />
                <span className="truncate">{file.name}</span>
                <span className="detail">{prettyBytes(file.size)}</span>
                <IconButton
                  icon={X}
                  label={`Remove ${file.name}`}
                  onClick={() => setFiles(files.filter((other) => other !== file))}
                />
              </li>
            ))}
          </ul>
        )}
        <div className="build-choices">
          <label className="field">
            Engine
            <select name="engine">
              {Object.entries(ENGINES).map(([id, label]) => (
                <option key={id} value={id}>
                  {label}
                </option>
              ))}
            </select>
          </label>
          <label className="field">
            Name (optional)
            <input
              name="name"
              placeholder="From the task"
              autoCapitalize="none"
              autoComplete="off"
              spellCheck={false}
            />
          </label>
        </div>
        {error && <Notice tone="red">{error.message}</Notice>}
        <div className="dialog-actions">
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              attach([...(target.files ?? [])]);
              target.value = '';
            }}
          />
          <Button look="quiet" icon={Paperclip} onClick={() => picker.current?.click()}>
            Attach files
          </Button>
          <Button look="primary" type="submit" busy={isPending}>
            Build it
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

async function upload(file: File): Promise<string> {
  const address = withQuery('/api/uploads', { name: file.name });
  return (await request<{ path: string }>(address, { method: 'POST', body: file })).path;
}
