import { LimitActions } from '@/components/pauses/limit-actions';
import { Callout, Panel } from '@/components/ui/panel';
import { Countdown, Elapsed } from '@/components/ui/time';
import { dateAndTime } from '@/lib/client/dates';
import { useKept } from '@/lib/client/kept';
import { useActionBar } from '@/lib/client/session';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { Triage } from '@/lib/contract/triage';
import { limitName, type RateLimitIncident } from '@/lib/rules/dispatch/rate-limits';
import { sumOf } from '@/lib/util/collections';
import { plural } from '@/lib/util/format';
import type { ReactNode } from 'react';
import { LimitReset } from './limit-reset';
import { Recoveries } from './recoveries';
import { StopGroup } from './stop-group';

function adviceFor({ givenUp, isLong }: RateLimitIncident): string {
  if (givenUp > 0)
    return `Hermes gave up on ${plural(givenUp, 'card')}, which you can free below once the limit has passed.`;
  return isLong ? 'Check the provider’s quota and status.' : 'There is nothing to do yet.';
}

function RateLimit({ incident, snapshots }: { incident: RateLimitIncident; snapshots: Snapshot[] }): ReactNode {
  const { since, attempts, cards, profiles, nextRetryAt, inferred, isPlanSpent, resetsAt } = incident;
  return (
    <Callout tone="watch">
      <p className="font-semibold">
        {isPlanSpent ? `${limitName(incident)} has lasted` : 'Rate limited for'} <Elapsed since={since} />, since{' '}
        {dateAndTime(since)} {inferred && '(inferred from worker logs)'}
      </p>
      <p>
        {plural(cards, 'card')} of {profiles.join(', ')} made {plural(attempts, 'attempt')}.{' '}
        {nextRetryAt !== null && (
          <>
            Next retry <Countdown to={nextRetryAt} prefix="in " />.{' '}
          </>
        )}
        {adviceFor(incident)} {resetsAt !== undefined && <LimitReset at={resetsAt} />}
      </p>
      <div className="mt-2 flex flex-wrap gap-1.5 empty:hidden">
        <LimitActions snapshots={snapshots} resetsAt={resetsAt} />
      </div>
    </Callout>
  );
}

export function StoppedCards({ triage, snapshots }: { triage: Triage; snapshots: Snapshot[] }): ReactNode {
  const { groups, held, recoveries, rateLimit, unreadableBoards } = triage;
  const bar = useActionBar();
  const kept = useKept(groups, ({ key }) => key);
  const untried = recoveries.filter(
    ({ board, cardId }) => !groups.some(({ trial }) => trial?.board === board && trial.cardId === cardId),
  );
  return (
    <>
      {rateLimit && !rateLimit.isEmptyBalance && <RateLimit incident={rateLimit} snapshots={snapshots} />}
      {kept.length === 0 ? (
        <p className="text-muted">
          No card {unreadableBoards.length > 0 && 'that can be seen'} is{' '}
          {held.length > 0 || snapshots.some(({ pauses }) => pauses.length > 0) ? 'stopped' : 'waiting for a person'}.
        </p>
      ) : (
        <Panel
          title="Stopped"
          count={sumOf(groups, ({ total }) => total)}
          aside={bar ?? 'By cause, with the most work behind them first'}
        >
          {kept.map(({ key, item, isGone }) => (
            <StopGroup
              key={key}
              group={item}
              isGone={isGone}
              recoveries={recoveries}
              showsBoards={snapshots.length > 1}
            />
          ))}
        </Panel>
      )}
      {untried.length > 0 && <Recoveries recoveries={untried} />}
    </>
  );
}
