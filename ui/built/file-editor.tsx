import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { BuildView } from '../../domain/builder/view.ts';
import '../components/dialog.css';
import { Button } from '../components/button.tsx';
import { Section } from '../components/layout.tsx';
import { Notice } from '../components/states.tsx';
import { toasts } from '../components/toast.tsx';
import { refreshLists } from '../data/agents.ts';
import { request } from '../data/api.ts';
import { builderPath } from './data.ts';

/** By the field that `PUT` takes. `from` is the saved text when the edit began. */
type Drafts = Record<string, { text: string; from: string } | undefined>;

/** The files are saved together, since one may only load with another. What is typed outlasts leaving the page. */
export function FileEditor({ build }: { build: BuildView }): ReactNode {
  const storageKey = `edits ${build.name} ${build.createdAt}`;
  const [drafts, setDrafts] = useState<Drafts>(() => JSON.parse(sessionStorage.getItem(storageKey) ?? '{}'));
  const keep = (next: Drafts): void => {
    setDrafts(next);
    sessionStorage.setItem(storageKey, JSON.stringify(next));
  };
  const files = [
    { field: 'yaml', label: 'agent.yaml', saved: build.yaml },
    ...(build.instructionsFile
      ? [{ field: 'instructions', label: build.instructionsFile, saved: build.instructionsText }]
      : []),
    { field: 'tests', label: 'tests.yaml', saved: build.testsText },
  ].map((file) => ({
    ...file,
    text: drafts[file.field]?.text ?? file.saved,
    from: drafts[file.field]?.from ?? file.saved,
  }));
  const edited = files.filter(({ text, saved }) => text !== saved);
  const overtaken = edited.filter(({ from, saved }) => from !== saved).map(({ label }) => label);

  const { mutate, isPending, error, reset } = useMutation({
    async mutationFn() {
      const body = JSON.stringify(Object.fromEntries(edited.map(({ field, text }) => [field, text])));
      await request(builderPath(build.name), { method: 'PUT', body });
      await refreshLists();
    },
    onSuccess() {
      keep({});
      toasts.add({ title: 'Saved' });
    },
  });
  const discard = (): void => {
    keep({});
    reset();
  };

  return (
    <Section title="Files">
      {files.map(({ field, label, text, from, saved }) => (
        <label key={field} className="field file-field">
          <code>{label}</code>
          <textarea
            aria-label={label}
            rows={10}
            spellCheck={false}
            autoCapitalize="none"
            readOnly={isPending}
            value={text}
            // An edit that was typed back must not hide, and then undo, the session's next change.
            onChange={({ target: { value } }) =>
              keep({ ...drafts, [field]: value === saved ? undefined : { text: value, from } })
            }
          />
        </label>
      ))}
      {edited.length > 0 && (
        <div className="stack save-bar">
          {overtaken.length > 0 && (
            <Notice tone="amber">
              Since you began, {overtaken.join(' and ')} changed. Saving replaces that change.
            </Notice>
          )}
          {error && (
            <Notice tone="red">
              <p className="verbatim">Not saved. {error.message}</p>
            </Notice>
          )}
          <div className="dialog-actions">
            <Button onClick={discard}>Discard</Button>
            <Button look="primary" busy={isPending} onClick={() => mutate()}>
              Check and save
            </Button>
          </div>
        </div>
      )}
    </Section>
  );
}
