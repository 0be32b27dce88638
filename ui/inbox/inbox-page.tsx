import './inbox-page.css';
import { ArrowLeft, Inbox, Keyboard, ListChecks } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Link } from 'wouter';
import type { CardView as Card } from '../../domain/cards/card.ts';
import { CardView } from '../cards/card-view.tsx';
import { HandBackDialog } from '../cards/hand-back-dialog.tsx';
import { cardQuery } from '../cards/use-card.ts';
import { verdictOf } from '../cards/wording.ts';
import { IconButton } from '../components/button.tsx';
import { EmptyState } from '../components/states.tsx';
import { toasts } from '../components/toast.tsx';
import { queryClient } from '../data/api.ts';
import { useAddress } from './address.ts';
import { BulkBar } from './bulk-bar.tsx';
import { CardRows } from './card-rows.tsx';
import { NoCards } from './no-cards.tsx';
import { Shortcuts } from './shortcuts.tsx';
import { Toolbar } from './toolbar.tsx';
import { useCardList } from './use-card-list.ts';
import { useKeys } from './use-keys.ts';
import { useSteady } from './use-steady.ts';
import { useTriage } from './use-triage.ts';

export default function InboxPage(): ReactNode {
  const address = useAddress();
  const list = useCardList(address.filter);
  const [tray, setTray] = useState<string>();
  const [helping, setHelping] = useState(false);
  const column = useRef<HTMLDivElement>(null);
  const pane = useRef<HTMLElement>(null);
  const search = useRef<HTMLInputElement>(null);

  const steady = useSteady(
    list,
    list.cards.some(({ id }) => id === tray),
  );
  const { rows } = steady;
  const triage = useTriage(rows, address, () => !!column.current?.offsetParent);
  const place = rows.findIndex(({ id }) => id === address.card);
  useKeys({ rows, address, triage, search, pane, showHelp: () => setHelping(true) });

  const next = rows[place + 1]?.id;
  useEffect(() => {
    if (next) void queryClient.prefetchQuery(cardQuery(next));
  }, [next]);
  useEffect(() => {
    if (address.card) pane.current?.scrollTo({ top: 0 });
  }, [address.card]);

  const answered = (card: Card): void => {
    // The owner may have gone elsewhere while the answer was on its way.
    if (address.tab !== 'pending' || location.pathname !== `/inbox/${card.id}`) return;
    triage.moveOn([card]);
    const view = (): void => {
      toasts.close(toast);
      address.go({ card: card.id });
    };
    const toast = toasts.add({ title: verdictOf(card), actionProps: { children: 'View', onClick: view } });
  };

  return (
    <div className="inbox" data-open={!!address.card}>
      <div className="inbox-column" ref={column}>
        <header className="page-header">
          <h1>Inbox</h1>
          <IconButton
            icon={ListChecks}
            label="Select all"
            onClick={() => triage.select(triage.selected.length > 0 ? [] : rows)}
          />
          <IconButton
            className="inbox-help"
            icon={Keyboard}
            label="Keyboard shortcuts"
            onClick={() => setHelping(true)}
          />
        </header>
        <Toolbar address={address} search={search} listLoaded={list.loaded} />
        {rows.length > 0 || steady.arrivals > 0 ? (
          <CardRows {...{ steady, address, triage, tray }} onTray={setTray} showMore={list.showMore} />
        ) : (
          <NoCards list={list} address={address} />
        )}
        {triage.selected.length > 0 && <BulkBar triage={triage} rows={rows} />}
      </div>
      <Link className="inbox-back" href={address.hrefTo({ card: undefined })}>
        <ArrowLeft /> Inbox
      </Link>
      <section className="inbox-pane" aria-label="Open card" ref={pane} tabIndex={address.card ? 0 : -1}>
        {address.card ? (
          <CardView id={address.card} summary={rows[place]} fill onAnswered={answered} />
        ) : (
          rows.length > 0 && (
            <EmptyState icon={Inbox} title="No card is open">
              Pick one, or press <kbd>J</kbd> to start at the top. <kbd>?</kbd> lists the keys.
            </EmptyState>
          )
        )}
      </section>
      {triage.handingBack && <HandBackDialog {...triage.handingBack} />}
      {helping && <Shortcuts onClose={() => setHelping(false)} />}
    </div>
  );
}
