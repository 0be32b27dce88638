import { type RefObject, useEffect, useRef } from 'react';
import { useHotkeys } from 'react-hotkeys-hook';
import type { CardSummary } from '../../domain/cards/card.ts';
import { toasts } from '../components/toast.tsx';
import { undo } from '../data/outbox.ts';
import type { Address } from './address.ts';
import { groupsOf } from './bulk-bar.tsx';
import { rowId } from './card-row.tsx';
import type { Gesture } from './quick-answers.ts';
import { TABS } from './toolbar.tsx';
import type { Triage } from './use-triage.ts';

const TYPING = 'textarea, select, input:not([type="checkbox"]), .card input';

interface Keyed {
  rows: CardSummary[];
  address: Address;
  triage: Triage;
  search: RefObject<HTMLInputElement | null>;
  pane: RefObject<HTMLElement | null>;
  showHelp(): void;
}

/** The Inbox's keys. shortcuts.tsx lists them for the user. */
export function useKeys({ rows, address, triage, search, pane, showHelp }: Keyed): void {
  const place = rows.findIndex(({ id }) => id === address.card);
  const current = rows[place];
  const lastPlace = useRef(0);
  useEffect(() => {
    if (place >= 0 || !address.card) lastPlace.current = Math.max(place, 0);
  });
  // The focus follows the open card, unless it is busy elsewhere.
  useEffect(() => {
    if (!address.card) return;
    const row = document.getElementById(rowId(address.card));
    row?.closest('li')?.scrollIntoView({ block: 'nearest' });
    if (document.activeElement?.matches('body, main, .row *, .inbox-pane')) focusOn(row, pane.current);
  }, [address.card, pane]);

  const open = (card?: CardSummary): void => {
    if (!card) return;
    address.go({ card: card.id }, { replace: true });
    document.getElementById(rowId(card.id))?.focus({ preventScroll: true });
  };
  const step = (by: number): void => open(place < 0 ? (rows[lastPlace.current] ?? rows.at(-1)) : rows[place + by]);
  const answer = (gesture: Gesture): void => {
    // Someone who is reading one card does not mean the others that are ticked.
    const listHidden = document.getElementById(rowId(address.card ?? ''))?.offsetParent === null;
    const reading = listHidden || pane.current?.contains(document.activeElement);
    const cards = triage.selected.length > 0 && !reading ? triage.selected : current ? [current] : [];
    if (gesture === 'yes' && groupsOf(cards, gesture).length > 1) {
      toasts.add({ title: 'These cards take different answers', description: 'Choose one below the list.' });
    } else triage.answer(cards, gesture);
  };
  const leave = ({ target }: KeyboardEvent): void => {
    const row = document.getElementById(rowId(address.card ?? ''));
    if (target === search.current || (row?.offsetParent && pane.current?.contains(target as Node))) {
      (target as HTMLElement).blur();
      row?.focus();
    } else if (triage.selected.length > 0) triage.select([]);
    else if (address.card) address.go({ card: undefined });
  };

  const inList = ({ target }: KeyboardEvent): boolean => !pane.current?.contains(target as Node);
  useKey('j', () => step(1), { repeats: true });
  useKey('k', () => step(-1), { repeats: true });
  useKey('arrowdown', () => step(1), { repeats: true, when: inList, from: 'input[type="search"]' });
  useKey('arrowup', () => step(-1), { repeats: true, when: inList });
  useKey('enter', () => pane.current?.focus(), {
    when: ({ target }) => (target as Element).id === rowId(address.card ?? ''),
  });
  useKey('escape', leave, { from: TYPING });
  useKey('a', () => answer('yes'));
  useKey('c', () => answer('back'));
  useKey('n', () => answer('no'));
  useKey('d', () => answer('dismiss'));
  useKey('e', () => pane.current?.querySelector<HTMLElement>('[data-edit="true"]')?.click());
  useKey('z', () => open(undo()[0]));
  useKey('x', () => (current ? triage.toggle(current) : step(1)));
  useKey('mod+a', () => triage.select(rows), { when: inList });
  useKey('/', () => search.current?.focus());
  useKey('?', showHelp);
  useKey('1, 2, 3, 4, 5', ({ key }) => address.go({ tab: TABS[Number(key) - 1]?.[0] ?? 'pending', card: undefined }));
}

interface KeyOptions {
  /** Holding the key down goes on acting. */
  repeats?: boolean;
  when?(event: KeyboardEvent): boolean;
  /** Fields in which it works even so. */
  from?: string;
}

function useKey(keys: string, act: (event: KeyboardEvent) => void, { repeats, when, from }: KeyOptions = {}): void {
  useHotkeys(
    keys,
    (event) => {
      const target = event.target as Element;
      if (event.isComposing || (event.repeat && !repeats) || when?.(event) === false) return;
      if (target.closest('.dialog') || (target.matches(TYPING) && !(from && target.matches(from)))) return;
      if (!keys.startsWith('mod+') && (event.metaKey || event.ctrlKey || event.altKey)) return;
      event.preventDefault();
      act(event);
    },
    // By the character and not the key's place, since layouts differ in where they put it and whether it takes Shift.
    { enableOnFormTags: true, useKey: true, ignoreModifiers: /^[/?1]/.test(keys) },
  );
}

/** On a phone the list is hidden behind the card. */
function focusOn(row: HTMLElement | null, pane: HTMLElement | null): void {
  (row?.offsetParent ? row : pane)?.focus({ preventScroll: true });
}
