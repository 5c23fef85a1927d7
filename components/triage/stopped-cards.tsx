import { Callout, Panel } from '@/components/ui/panel';
import { Countdown, Elapsed } from '@/components/ui/time';
import { dateAndTime } from '@/lib/client/dates';
import { useKept } from '@/lib/client/kept';
import { useActionBar } from '@/lib/client/session';
import type { Triage } from '@/lib/contract/triage';
import type { RateLimitIncident } from '@/lib/rules/dispatch/rate-limits';
import { sumOf } from '@/lib/util/collections';
import { plural } from '@/lib/util/format';
import type { ReactNode } from 'react';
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
  const bar = useActionBar();
  const kept = useKept(groups, ({ key }) => key);
  return (
    <>
      {rateLimit && !rateLimit.isEmptyBalance && <RateLimit incident={rateLimit} />}
      {kept.length === 0 ? (
        <p className="text-muted">
          No card {unreadableBoards.length > 0 && 'that can be seen'} is waiting for a person.
        </p>
      ) : (
        <Panel
          title="Stopped"
          count={sumOf(groups, ({ total }) => total)}
          aside={bar ?? 'By cause, with the most work behind them first'}
        >
          {kept.map(({ key, item, isGone }) => (
            <StopGroup key={key} group={item} isGone={isGone} recoveries={recoveries} showsBoards={showsBoards} />
          ))}
        </Panel>
      )}
      {recoveries.length > 0 && <Recoveries recoveries={recoveries} />}
    </>
  );
}
