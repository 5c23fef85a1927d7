'use client';

import { useBoardScope } from '@/components/shell/board-scope';
import { LivePage } from '@/components/shell/live-page';
import { Loaded } from '@/components/ui/loaded';
import { More } from '@/components/ui/more';
import { Panel } from '@/components/ui/panel';
import { SearchBox } from '@/components/ui/search-box';
import { usePaging } from '@/lib/client/paging';
import { usePages } from '@/lib/client/queries';
import { parseAsString, useQueryStates } from 'nuqs';
import type { ReactNode } from 'react';
import { AuditList } from './audit-list';

const PAGE = 50;

export function AuditPage(): ReactNode {
  const { board, live, picker } = useBoardScope();
  const [{ q }, set] = useQueryStates({ q: parseAsString.withDefault(''), pages: parseAsString });
  const query = usePages('GET /api/audit', { board, q, limit: PAGE });
  const showMore = usePaging(query);
  const search = (
    <SearchBox
      label="Search the audit"
      placeholder="A card, person, action or note"
      className="w-64"
      value={q}
      onChange={(text) => set({ q: text, pages: null })}
    />
  );
  return (
    <LivePage
      live={live}
      title="Audit"
      controls={
        <>
          {picker}
          {search}
        </>
      }
    >
      <Loaded query={query}>
        {({ pages }) =>
          pages[0]?.entries.length === 0 ? (
            <p className="text-muted">{q ? 'No entry matches.' : 'Nobody has acted on a card yet.'}</p>
          ) : (
            <Panel title="Actions" aside="Newest first">
              <div data-results={query.isPlaceholderData ? undefined : q}>
                <AuditList entries={pages.flatMap(({ entries }) => entries)} boards={live.allBoards} />
              </div>
              <More query={query} onClick={showMore}>
                Show older entries
              </More>
            </Panel>
          )
        }
      </Loaded>
    </LivePage>
  );
}
