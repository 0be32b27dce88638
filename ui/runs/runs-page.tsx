import '../components/layout.css';
import '../inbox/inbox-page.css';
import { Activity, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation, useSearchParams } from 'wouter';
import { RUN_STATUSES } from '../../domain/run/listing.ts';
import { Button } from '../components/button.tsx';
import { FilterSelect } from '../components/filter-select.tsx';
import { Loaded } from '../components/loaded.tsx';
import { SearchBox } from '../components/search-box.tsx';
import { EmptyState } from '../components/states.tsx';
import { useAgents } from '../data/agents.ts';
import { withQuery } from '../data/api.ts';
import { type HistoryFilter, RunList, useHistory } from './run-list.tsx';
import { RUN_LOOKS } from './run-status.tsx';

const PAGE = 100;

/** The filters and the place in the list live in the address. */
export default function RunsPage(): ReactNode {
  const [query] = useSearchParams();
  const [, navigate] = useLocation();
  const { agent, q, status, cursor }: HistoryFilter = Object.fromEntries(query);
  const go = (changes: HistoryFilter, replace = true): void =>
    navigate(withQuery('/runs', { agent, q, status, ...changes }), { replace });
  const history = useHistory({ agent, q, status, cursor }, PAGE);
  const listed = useAgents().data?.flatMap(({ name, local }) => (local ? name : [])) ?? [];
  // The address may name one that is in no list, such as a build session.
  const agents = new Set([...listed, ...(agent ? [agent] : [])]);

  return (
    <>
      <header className="page-header">
        <h1>Runs</h1>
      </header>
      <search className="inbox-filters runs-filters">
        <SearchBox value={q} onSearch={(words) => go({ q: words })} />
        <FilterSelect
          label="Status"
          all="Any status"
          choices={RUN_STATUSES}
          labelOf={(known) => RUN_LOOKS[known].label}
          value={status}
          onChange={(status) => go({ status })}
        />
        {(agents.size > 1 || agent) && (
          <FilterSelect
            label="Agent"
            all="All agents"
            choices={[...agents]}
            value={agent}
            onChange={(agent) => go({ agent })}
          />
        )}
      </search>
      <div key={cursor} className="page-body">
        <Loaded query={history}>
          {({ runs, next }) =>
            runs.length === 0 ? (
              <NoRuns filtered={query.size > 0} />
            ) : (
              <>
                <RunList runs={runs} />
                {next && (
                  <Button className="more" onClick={() => go({ cursor: next }, false)}>
                    Older runs
                  </Button>
                )}
              </>
            )
          }
        </Loaded>
      </div>
    </>
  );
}

function NoRuns({ filtered }: { filtered: boolean }): ReactNode {
  return filtered ? (
    <EmptyState icon={SearchX} title="No run matches">
      Try fewer words, or <Link href="/runs">clear the filters</Link>.
    </EmptyState>
  ) : (
    <EmptyState icon={Activity} title="No runs yet">
      Send a message in <Link href="/chat">Chat</Link>, or give an agent a trigger.
    </EmptyState>
  );
}
