import { keepPreviousData, useQuery } from '@tanstack/react-query';
import type { ReactNode, Ref } from 'react';
import { Link } from 'wouter';
import { CARD_TYPES } from '../../domain/cards/card.ts';
import type { CardTally } from '../../domain/cards/filter.ts';
import { TYPES } from '../cards/badges.tsx';
import { FilterSelect } from '../components/filter-select.tsx';
import { SearchBox } from '../components/search-box.tsx';
import { get } from '../data/api.ts';
import { ON_CARD_CHANGE } from '../data/live-cards.ts';
import { useWaitingCount } from '../data/waiting.ts';
import type { Address, Tab } from './address.ts';

const COMPACT = new Intl.NumberFormat(undefined, { notation: 'compact' });

export const TABS: [Tab, string][] = [
  ['pending', 'Pending'],
  ['handled', 'Handled'],
  ['dismissed', 'Dismissed'],
  ['all', 'All'],
  ['expired', 'Expired'],
];

interface ToolbarProps {
  address: Address;
  search: Ref<HTMLInputElement>;
  /** The other counts need the whole history, which must not hold up the first cards. */
  listLoaded: boolean;
}

export function Toolbar({ address, search, listLoaded }: ToolbarProps): ReactNode {
  const { type, agent, q } = address;
  const pending = useWaitingCount({ type, agent, q });
  const { data: tally } = useQuery({
    queryKey: [ON_CARD_CHANGE, 'counts', { type, agent, q }],
    queryFn: ({ signal }) => get<CardTally>('/api/cards/counts', { type, agent, q }, signal),
    placeholderData: keepPreviousData,
    enabled: listLoaded,
  });
  const all = tally && Object.values(tally.counts).reduce((sum, count) => sum + count);
  const counts: Partial<Record<Tab, number>> = { ...tally?.counts, pending, all };
  const agents = new Set([...(tally?.agents ?? []), ...(agent ? [agent] : [])]);

  return (
    <>
      <nav className="inbox-tabs" aria-label="Status">
        {TABS.filter(([tab]) => tab !== 'expired' || counts.expired || address.tab === tab).map(([tab, label]) => {
          const count = counts[tab];
          return (
            <Link key={tab} href={address.hrefTo({ tab, card: undefined })} aria-current={tab === address.tab}>
              {label}{' '}
              <span>{count !== undefined && (count < 10_000 ? count.toLocaleString() : COMPACT.format(count))}</span>
            </Link>
          );
        })}
      </nav>
      <search className="inbox-filters">
        <SearchBox value={q} onSearch={(words) => address.go({ q: words }, { replace: true })} ref={search} />
        <FilterSelect
          label="Type"
          all="All types"
          choices={CARD_TYPES}
          labelOf={(known) => TYPES[known].label}
          value={type}
          onChange={(type) => address.go({ type })}
        />
        <FilterSelect
          label="Agent"
          all="All agents"
          choices={[...agents]}
          value={agent}
          onChange={(agent) => address.go({ agent })}
        />
      </search>
    </>
  );
}
