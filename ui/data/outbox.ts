import { useEffect } from 'react';
import type { CardSummary } from '../../domain/cards/card.ts';
import { withHiddenShown } from '../../domain/cards/hidden.ts';
import { plural } from '../../domain/text.ts';
import { saveNote } from '../cards/draft.ts';
import { pastTense } from '../cards/wording.ts';
import { toastError, toasts } from '../components/toast.tsx';
import { deliver, stillToSend } from './deliver.ts';
import { forget, type HeldAnswer, heldAnswers, keep } from './held-answers.ts';

const UNDO_MS = 5000;
const TEND_MS = 1500;
/** An answer that no tab has tended for this long was left by a page that closed, or by a send that failed. */
const ABANDONED_MS = 4000;

interface Batch {
  answers: HeldAnswer[];
  timer: number;
  toast: string;
}

const undoable: Batch[] = [];
const tended = new Set<HeldAnswer[]>();

/** Sends the answers in a few seconds, unless they are undone first. They all have the same kind of action. */
export function answerWithUndo(given: Pick<HeldAnswer, 'card' | 'action' | 'note'>[]): void {
  const answers = given
    .filter(({ card }) => !heldAnswers.get().has(card.id))
    .map((answer) => ({ ...answer, givenAt: Date.now(), tendedAt: Date.now() }));
  const [first] = answers;
  if (!first) return;
  try {
    keep(answers);
  } catch {
    forget(answers);
    for (const { card, note } of answers) saveNote(card.id, note);
    toastError('This browser has no room to hold so many answers, so none was sent. Answer fewer at once.');
    return;
  }
  tended.add(answers);
  for (const { toast } of undoable) toasts.close(toast);
  const batch: Batch = {
    answers,
    timer: window.setTimeout(() => commit(batch), UNDO_MS),
    toast: toasts.add({
      title: pastTense(first.action),
      description: answers.length > 1 ? plural(answers.length, 'card') : nameOf(first.card),
      timeout: 0,
      actionProps: { children: 'Undo', onClick: () => undo(batch) },
    }),
  };
  undoable.push(batch);
}

/** Takes back the latest answers that are still held, and gives their cards. */
export function undo(batch = undoable.at(-1)): CardSummary[] {
  if (!batch || !release(batch)) return [];
  tended.delete(batch.answers);
  forget(batch.answers);
  for (const { card, note } of batch.answers) saveNote(card.id, note);
  return batch.answers.map(({ card }) => card);
}

/** Sends what is held before the page goes, and finishes what an earlier page left. */
export function useOutbox(): void {
  useEffect(() => {
    const flush = (): void => [...undoable].forEach(commit);
    // A phone may discard a hidden page without another event.
    const flushIfHidden = (): void => void (document.hidden && flush());
    const timer = setInterval(tend, TEND_MS);
    addEventListener('pagehide', flush);
    document.addEventListener('visibilitychange', flushIfHidden);
    return () => {
      clearInterval(timer);
      removeEventListener('pagehide', flush);
      document.removeEventListener('visibilitychange', flushIfHidden);
    };
  }, []);
}

function commit(batch: Batch): void {
  if (!release(batch)) return;
  void deliver(batch.answers)
    .catch(() => toastError('Your answer has not been sent yet. It is kept, and goes out when agentkit is back.'))
    .finally(() => tended.delete(batch.answers));
}

function release(batch: Batch): boolean {
  if (!undoable.includes(batch)) return false;
  undoable.splice(undoable.indexOf(batch), 1);
  clearTimeout(batch.timer);
  toasts.close(batch.toast);
  return true;
}

function tend(): void {
  const ours = [...tended].flat().filter(({ card }) => heldAnswers.get().has(card.id));
  if (ours.length > 0) keep(ours);
  const abandoned = [...heldAnswers.get().values()].filter(({ tendedAt }) => Date.now() - tendedAt > ABANDONED_MS);
  if (abandoned.length === 0 || document.hidden) return;
  keep(abandoned);
  tended.add(abandoned);
  void stillToSend(abandoned)
    .then(deliver)
    .catch(() => {})
    .finally(() => tended.delete(abandoned));
}

function nameOf({ tool, title, description }: CardSummary): string {
  return withHiddenShown((tool && description) || title);
}
