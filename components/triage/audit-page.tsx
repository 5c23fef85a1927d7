'use client';

import type { ReactNode } from 'react';
import { useBoardScope } from '@/components/shell/board-scope';
import { LivePage } from '@/components/shell/live-page';
import { Loaded } from '@/components/ui/loaded';
import { Panel, Remark } from '@/components/ui/panel';
import { useAudit } from '@/lib/client/queries';
import { AuditList } from './audit-list';

export function AuditPage(): ReactNode {
  const { board, live, picker } = useBoardScope();
  const query = useAudit(board);
  return (
    <LivePage live={live} title="Audit" controls={picker}>
      <Loaded query={query}>
        {({ entries }) => (
          <Panel title="Unblocks" count={entries.length} aside="Newest first. A card’s page has its older ones.">
            {entries.length === 0 && <Remark>No card has been unblocked yet.</Remark>}
            <AuditList entries={entries} showsCards />
          </Panel>
        )}
      </Loaded>
    </LivePage>
  );
}
