import { useState } from 'react';

/** What the owner has typed or picked on a card, and not yet sent. */
export interface Draft {
  note?: string;
  option?: string;
  values?: Record<string, string | boolean>;
  /** The changed arguments of a call, as typed. Present while the call is being edited. */
  edits?: Record<string, string>;
  grant?: { allowFor: string; matching: string[] };
}

export interface DraftProps {
  draft: Draft;
  change(changes: Draft): void;
}

/** Kept for as long as the tab is open, so that neither another card nor a reload wipes it. */
export function useDraft(id: string): DraftProps & { discard(): void } {
  const [draft, setDraft] = useState(() => draftOf(id));
  const save = (next: Draft): void => {
    setDraft(next);
    saveDraft(id, next);
  };
  return { draft, change: (changes) => save({ ...draft, ...changes }), discard: () => save({}) };
}

export function draftOf(id: string): Draft {
  return JSON.parse(sessionStorage.getItem(keyOf(id)) ?? '{}');
}

function saveDraft(id: string, draft: Draft): void {
  if (isBlank(draft)) sessionStorage.removeItem(keyOf(id));
  else sessionStorage.setItem(keyOf(id), JSON.stringify(draft));
}

export function saveNote(id: string, note: string | undefined): void {
  saveDraft(id, { ...draftOf(id), note });
}

export function isBlank(draft: Draft): boolean {
  return !Object.values(draft).some(Boolean);
}

function keyOf(id: string): string {
  return `agentkit:draft:${id}`;
}
