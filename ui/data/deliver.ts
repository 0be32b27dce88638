import type { CardView } from '../../domain/cards/card.ts';
import { plural } from '../../domain/text.ts';
import { saveNote } from '../cards/draft.ts';
import { whatBecameOf } from '../cards/wording.ts';
import { toasts } from '../components/toast.tsx';
import { ApiError, get, post, queryClient } from './api.ts';
import { forget, type HeldAnswer } from './held-answers.ts';
import { learnCards, WAITING_KEY } from './live-cards.ts';

const ANSWERS_A_REQUEST = 500;
/** Browsers refuse a request of more than 64 KB that must outlive its page. */
const KEEPALIVE_BYTES = 60_000;
/** An approval that went out days after it was given would be a surprise. */
const STALE_MS = 60 * 60 * 1000;

interface Result {
  id: string;
  status: number;
  card?: CardView;
  error?: string;
}

/** Sends held answers, and forgets those that the server has dealt with. Throws if some must be sent again. */
export async function deliver(answers: HeldAnswer[]): Promise<void> {
  for (let start = 0; start < answers.length; start += ANSWERS_A_REQUEST) {
    const some = answers.slice(start, start + ANSWERS_A_REQUEST);
    const body = { answers: some.map(({ card, action, note }) => ({ id: card.id, action: action.id, note })) };
    const keepalive = new Blob([JSON.stringify(body)]).size < KEEPALIVE_BYTES;
    const { results } = await post<{ results: Result[] }>('/api/cards', body, { keepalive });
    const dealtWith = results.filter(({ status }) => status < 500);
    learnCards(results.flatMap(({ card }) => card ?? []));
    await queryClient.invalidateQueries({ queryKey: WAITING_KEY });
    forget(some.filter(({ card }) => dealtWith.some(({ id }) => id === card.id)));
    reportUnused(
      dealtWith.flatMap(({ status, card, error = '' }) => (status === 200 ? [] : card ? whatBecameOf(card) : error)),
    );
    if (dealtWith.length < results.length) throw new Error('The server could not take every answer.');
  }
}

/** Nobody heard whether these arrived, so each card is looked at before its answer is sent again. */
export async function stillToSend(answers: HeldAnswer[]): Promise<HeldAnswer[]> {
  const unsent: HeldAnswer[] = [];
  const reasons: string[] = [];
  for (const answer of answers) {
    const card = await get<CardView>(`/api/cards/${answer.card.id}`).catch((error) => {
      if (!(error instanceof ApiError && error.status === 404)) throw error;
    });
    const isOpen = card?.status === answer.card.status;
    if (isOpen && Date.now() - answer.givenAt < STALE_MS) {
      unsent.push(answer);
      continue;
    }
    if (card) learnCards([card]);
    forget([answer]);
    if (isOpen) saveNote(answer.card.id, answer.note);
    if (isOpen) reasons.push('It could not be sent within an hour, so the card is back in the Inbox.');
    else if (card && card.decision?.action !== answer.action.id) reasons.push(whatBecameOf(card));
  }
  reportUnused(reasons);
  return unsent;
}

export function reportUnused(reasons: string[]): void {
  if (reasons.length === 0) return;
  const title = `${reasons.length > 1 ? `${plural(reasons.length, 'answer')} were` : 'Your answer was'} not used`;
  toasts.add({ title, description: reasons[0], type: 'error', timeout: 15_000 });
}
