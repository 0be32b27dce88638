import { CircleCheck, Inbox, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Button } from '../components/button.tsx';
import { EmptyState, ErrorState, Loading } from '../components/states.tsx';
import type { Address } from './address.ts';
import type { CardList } from './use-card-list.ts';

/** Why the list has no rows, and what to do about it. */
export function NoCards({ list, address }: { list: CardList; address: Address }): ReactNode {
  if (list.error) return <ErrorState error={list.error} retry={list.retry} />;
  if (!list.loaded) return <Loading>{address.tab === 'pending' ? 'Loading…' : 'Reading the history…'}</Loading>;
  if (address.type || address.agent || address.q) {
    const clear = (): void => address.go({ type: undefined, agent: undefined, q: undefined });
    return (
      <EmptyState icon={SearchX} title="No cards match" action={<Button onClick={clear}>Clear the filters</Button>}>
        Try other words{address.tab !== 'all' && ', or look under All'}.
      </EmptyState>
    );
  }
  if (address.tab === 'pending') {
    return (
      <EmptyState icon={CircleCheck} title="Nothing is waiting for you">
        A card appears here when an agent needs you. Meanwhile, give one some work in <Link href="/chat">Chat</Link>.
      </EmptyState>
    );
  }
  return (
    <EmptyState icon={Inbox} title={address.tab === 'all' ? 'No cards yet' : `No ${address.tab} cards`}>
      Cards are kept here once they have left <Link href="/inbox">Pending</Link>.
    </EmptyState>
  );
}
