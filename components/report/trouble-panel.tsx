import { IncidentRow } from '@/components/incidents/incident-row';
import { Panel } from '@/components/ui/panel';
import { useHover, useKept } from '@/lib/client/kept';
import type { Live } from '@/lib/client/live';
import { isOtherTrouble } from '@/lib/rules/report/waiting';
import { incidentsOf, type Incident } from '@/lib/rules/verdict/incidents';
import type { ReactNode } from 'react';

export const troubleIn = ({ snapshots, isStale }: Live): Incident[] =>
  isStale ? [] : incidentsOf(snapshots).filter(isOtherTrouble);

/** The night's worst problem may not have ended, and so be in none of the window's figures. */
export function TroublePanel({ live }: { live: Live }): ReactNode {
  const [trouble, { snapshots }] = [troubleIn(live), live];
  const [isOver, hover] = useHover();
  const rows = useKept(trouble, ({ id }) => id, isOver);
  if (rows.length === 0) return null;
  return (
    <Panel title="Going wrong now" count={trouble.length}>
      <ul {...hover}>
        {rows.map(({ key, item, isGone }) => (
          <IncidentRow
            key={key}
            incident={item}
            isGone={isGone}
            showsBoard={snapshots.length > 1}
            snapshots={snapshots}
            group={undefined}
          />
        ))}
      </ul>
    </Panel>
  );
}
