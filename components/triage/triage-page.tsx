'use client';

import type { ReactNode } from 'react';
import { useBoardScope } from '@/components/shell/board-scope';
import { LivePage } from '@/components/shell/live-page';
import { Loaded } from '@/components/ui/loaded';
import { Callout } from '@/components/ui/panel';
import { useTriage } from '@/lib/client/queries';
import type { Triage } from '@/lib/contract/triage';
import { stopConditionKey } from '@/lib/rules/verdict/cards';
import { useQueryState } from 'nuqs';
import { HeldCards } from './held-cards';
import { StoppedCards } from './stopped-cards';

export function TriagePage(): ReactNode {
  const { board, live, picker } = useBoardScope();
  const query = useTriage(board);
  const [incident, setIncident] = useQueryState('incident', { history: 'push' });
  const narrowed = (triage: Triage): Triage => {
    const groups = triage.groups.filter(({ cards }) => cards.some((card) => stopConditionKey(card) === incident));
    // Once its cards are freed, the page goes on to what else is stopped.
    return groups.length > 0 ? { ...triage, groups } : triage;
  };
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
            {narrowed(triage).groups.length < triage.groups.length && (
              <p className="text-muted">
                These are the cards of one incident.{' '}
                <button className="link" onClick={() => void setIncident(null)}>
                  Show every stopped card
                </button>
              </p>
            )}
            <StoppedCards triage={narrowed(triage)} snapshots={live.snapshots} />
            <HeldCards cards={triage.held} showsBoards={live.snapshots.length > 1} />
          </>
        )}
      </Loaded>
    </LivePage>
  );
}
