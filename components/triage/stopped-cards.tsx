import { Callout, Panel, Remark } from '@/components/ui/panel';
import { Countdown, Elapsed } from '@/components/ui/time';
import { dateAndTime } from '@/lib/client/dates';
import { useUnblockBar } from '@/lib/client/session';
import type { Triage } from '@/lib/contract/triage';
import type { RateLimitIncident } from '@/lib/rules/dispatch/rate-limits';
import { sumOf } from '@/lib/util/collections';
import { plural } from '@/lib/util/format';
import { useState, type ReactNode } from 'react';
import { Recoveries } from './recoveries';
import { StopGroup } from './stop-group';

function RateLimit({ incident }: { incident: RateLimitIncident }): ReactNode {
  const { since, attempts, cards, profiles, nextRetryAt, inferred, isLong } = incident;
  return (
    <Callout tone="watch">
      <p className="font-semibold">
        Rate limited for <Elapsed since={since} />, since {dateAndTime(since)}{' '}
        {inferred && '(inferred from worker logs)'}
      </p>
      <p>
        {plural(cards, 'card')} of {profiles.join(', ')} made {plural(attempts, 'attempt')}.{' '}
        {nextRetryAt !== null && (
          <>
            Next retry <Countdown to={nextRetryAt} prefix="in " />.{' '}
          </>
        )}
        {isLong ? 'Check the provider’s quota and status.' : 'There is nothing to do yet.'}
      </p>
    </Callout>
  );
}

export function StoppedCards({ triage, showsBoards }: { triage: Triage; showsBoards: boolean }): ReactNode {
  const { groups, recoveries, rateLimit, unreadableBoards } = triage;
  const bar = useUnblockBar();
  // Groups keep their places until a new one comes, so that a click cannot move another button under the pointer.
  const keys = groups.map(({ key }) => key);
  const [order, setOrder] = useState(keys);
  if (keys.some((key) => !order.includes(key))) setOrder(keys);
  return (
    <>
      {rateLimit && !rateLimit.isEmptyBalance && <RateLimit incident={rateLimit} />}
      <Panel
        title="Stopped"
        count={sumOf(groups, ({ total }) => total)}
        aside={groups.length > 0 && (bar ?? 'By cause, with the most work behind them first')}
      >
        {groups.length === 0 && (
          <Remark>No card {unreadableBoards.length > 0 && 'that can be seen'} is waiting for a person.</Remark>
        )}
        {groups
          .toSorted((a, b) => order.indexOf(a.key) - order.indexOf(b.key))
          .map((group) => (
            <StopGroup key={group.key} group={group} showsBoards={showsBoards} />
          ))}
      </Panel>
      {recoveries.length > 0 && <Recoveries recoveries={recoveries} />}
    </>
  );
}
