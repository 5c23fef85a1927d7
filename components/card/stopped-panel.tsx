import { StoppedRow } from '@/components/triage/stopped-row';
import { Evidence } from '@/components/ui/evidence';
import { Panel } from '@/components/ui/panel';
import { useHover, useKept } from '@/lib/client/kept';
import { useActionBar } from '@/lib/client/session';
import type { CardView } from '@/lib/contract/cards';
import { whatToFix } from '@/lib/rules/stops/groups';
import { useState, type ReactNode } from 'react';

/** It outlasts the stop while an answer is typed in it, or the pointer is on it. */
export function StoppedPanel({ card: { board, stopped, audit } }: { card: CardView }): ReactNode {
  const bar = useActionBar();
  const [hasDraft, setHasDraft] = useState(false);
  const [isOver, hover] = useHover();
  const [kept] = useKept(stopped ? [stopped] : [], ({ id }) => id, hasDraft || isOver);
  if (!kept) return null;
  const { item, isGone } = kept;
  const unblock = audit.find(
    ({ result, at }) => (result === 'unblocked' || result === 'elsewhere') && at >= (item.since ?? 0),
  );
  const freed = unblock ? { by: unblock.name ?? unblock.actor } : 'elsewhere';
  return (
    <div {...hover}>
      <Panel title={isGone ? 'Was stopped' : 'Stopped'} aside={bar}>
        <ul className="rows">
          <StoppedRow
            card={{ ...item, board }}
            showsBoard={false}
            freed={isGone ? freed : null}
            onDraft={setHasDraft}
          />
          {!isGone && (
            <li className="grid gap-2">
              {whatToFix(item)}
              <Evidence lines={item.evidence} />
            </li>
          )}
        </ul>
      </Panel>
    </div>
  );
}
