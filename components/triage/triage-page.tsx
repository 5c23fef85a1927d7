'use client';

import type { ReactNode } from 'react';
import { useBoardScope } from '@/components/shell/board-scope';
import { LivePage } from '@/components/shell/live-page';
import { Loaded } from '@/components/ui/loaded';
import { Callout } from '@/components/ui/panel';
import { useTriage } from '@/lib/client/queries';
import { StoppedCards } from './stopped-cards';

export function TriagePage(): ReactNode {
  const { board, live, picker } = useBoardScope();
  const query = useTriage(board);
  return (
    <LivePage live={live} title="Triage" controls={picker}>
      <Loaded query={query}>
        {(triage) => (
          <>
            {triage.unreadableBoards.length > 0 && (
              <Callout tone="unknown">
                This list may be incomplete or old, because {triage.unreadableBoards.join(', ')} cannot be read.
              </Callout>
            )}
            <StoppedCards triage={triage} showsBoards={live.snapshots.length > 1} />
          </>
        )}
      </Loaded>
    </LivePage>
  );
}
