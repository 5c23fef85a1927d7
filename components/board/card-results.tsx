import { Badge, Tag } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { Loaded } from '@/components/ui/loaded';
import { Panel, Remark } from '@/components/ui/panel';
import { RISK_LOOKS } from '@/components/ui/states';
import { Ago } from '@/components/ui/time';
import type { useCards } from '@/lib/client/queries';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { ReactNode } from 'react';

const TITLES = new Map([
  ['silent_reclaim', 'Cards silently reclaimed in this window'],
  ['rate_limited', 'Cards rate limited in this window'],
  ['block', 'Cards blocked in this window'],
  ['finished', 'Cards finished in this window'],
]);

interface ResultsProps {
  snapshot: Snapshot;
  query: ReturnType<typeof useCards>;
  had: string;
  onClear: () => void;
}

export function CardResults({ snapshot, query, had, onClear }: ResultsProps): ReactNode {
  const levels = new Map(snapshot.running.map(({ id, risk }) => [id, risk.level]));
  const clear = (
    <button className="button" onClick={onClear}>
      Clear filters
    </button>
  );
  return (
    <Panel title={TITLES.get(had) ?? 'Matching cards'} aside={clear}>
      <Loaded query={query}>
        {({ pages }) => (
          <>
            {pages[0]?.cards.length === 0 && <Remark>No card matches. Try fewer words, or clear the filters.</Remark>}
            <ul className="rows">
              {pages
                .flatMap(({ cards }) => cards)
                .map(({ id, title, status, profile, tenant, createdAt, why }) => {
                  const level = levels.get(id);
                  return (
                    <li key={id}>
                      <div className="flex items-center justify-between gap-2">
                        <CardLink board={snapshot.slug} id={id} title={title} />
                        {level && level !== 'ok' ? <Badge look={RISK_LOOKS[level]} /> : <Tag>{status}</Tag>}
                      </div>
                      {why && <p>{why}</p>}
                      <p className="note">
                        {[id, profile, tenant].filter(Boolean).join(' · ')} · created <Ago at={createdAt} />
                      </p>
                    </li>
                  );
                })}
            </ul>
            {query.hasNextPage && (
              <div className="border-t px-4 py-2">
                <button className="button" disabled={query.isFetchingNextPage} onClick={() => query.fetchNextPage()}>
                  Show older cards
                </button>
              </div>
            )}
          </>
        )}
      </Loaded>
    </Panel>
  );
}
