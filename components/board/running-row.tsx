import { Badge } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { CopyCommand } from '@/components/ui/copy-command';
import { RISK_LOOKS, TONE_TEXT } from '@/components/ui/states';
import { Ago, Countdown, Elapsed } from '@/components/ui/time';
import { clockTime } from '@/lib/client/dates';
import { reclaimCommand } from '@/lib/hermes/pure/commands';
import { adviceFor, CAUSE_NAMES, NOTE_TEXTS } from '@/lib/rules/runs/advice';
import { isEndangered } from '@/lib/rules/runs/forecast';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { stakeText } from '@/lib/rules/spend/wording';
import { clsx } from 'clsx';
import { memo, type ReactNode } from 'react';
import { HeartbeatStrip } from './heartbeat-strip';

function forecastSentence({
  risk: { level, cause, earliestAt, latestAt, countsAsFailure },
}: RunningCard): string | null {
  if (cause === null || earliestAt === null || latestAt === null) return null;
  const counted = countsAsFailure ? 'will count a failure' : 'will count no failure';
  const [from, to] = [clockTime(earliestAt), clockTime(latestAt)];
  const when = from === to ? `at ${from}` : `between ${from} and ${to}`;
  if (level === 'overdue') return `It was due to be lost to ${CAUSE_NAMES[cause]} ${when}. Hermes ${counted}.`;
  return `It will be lost to ${CAUSE_NAMES[cause]} ${when}${cause === 'max_runtime' ? '' : ' if it stays silent'}. Hermes ${counted}.`;
}

function Deadline({ card: { risk } }: { card: RunningCard }): ReactNode {
  if (risk.earliestAt === null)
    return <p className="note text-right">{risk.level === 'held' ? 'held by its gateway' : 'no rule will take it'}</p>;
  const isOverdue = risk.level === 'overdue';
  return (
    <p className="text-right whitespace-nowrap">
      <span
        className={clsx(
          'block',
          risk.level === 'ok'
            ? 'text-muted'
            : ['text-lg leading-6 font-semibold', TONE_TEXT[RISK_LOOKS[risk.level].tone]],
        )}
      >
        {isOverdue ? <Elapsed since={risk.latestAt ?? risk.earliestAt} /> : <Countdown to={risk.earliestAt} />}
      </span>
      <span className="note">
        {isOverdue
          ? 'past due'
          : risk.level === 'ok' && risk.cause !== 'max_runtime'
            ? 'left if silent'
            : 'until reclaim'}
      </span>
    </p>
  );
}

interface RowProps {
  board: string;
  card: RunningCard;
  /** Spells out the forecast even for a healthy run. */
  isDetailed?: boolean;
}

export const RunningRow = memo(function RunningRow({ board, card, isDetailed = false }: RowProps): ReactNode {
  const { id, title, profile, startedAt, lastHeartbeatAt, risk, spend, timesNorm } = card;
  const isInDanger = isEndangered(risk);
  const isExplained = isDetailed || risk.level !== 'ok';
  const notes = card.notes.filter((note) => isExplained || note === 'never_beat' || note === 'inherited_heartbeat');
  return (
    <li
      data-risk={risk.level}
      className={clsx(
        'grid grid-cols-[minmax(0,1fr)_6.5rem] items-center gap-x-4 gap-y-1.5 md:grid-cols-[minmax(0,1fr)_180px_6.5rem]',
        isInDanger && 'bg-act-tint shadow-[inset_4px_0_var(--act-fill)]',
      )}
    >
      <div className="max-md:col-span-2">
        <div className="flex items-start gap-2">
          <Badge look={RISK_LOOKS[risk.level]} />
          <CardLink board={board} id={id} title={title} />
        </div>
        <p className="note mt-0.5">
          {profile ?? 'no profile'} · started <Ago at={startedAt} />
          {spend && (
            <span className={clsx(isInDanger && 'text-ink font-semibold')}>
              {' '}
              · {stakeText(spend)}
              {isInDanger && ' at stake'}
            </span>
          )}
        </p>
      </div>
      <div>
        <HeartbeatStrip card={card} />
        <p className="note mt-1">
          {lastHeartbeatAt === null ? (
            'no heartbeat yet'
          ) : (
            <>
              last heartbeat <Ago at={lastHeartbeatAt} />
            </>
          )}
        </p>
      </div>
      <Deadline card={card} />
      {timesNorm !== null && (
        <p className="text-watch col-span-full text-[13px] font-medium">
          It has used {timesNorm}× its profile’s usual tokens. A looping worker beats like any other.
        </p>
      )}
      {(isExplained || notes.length > 0) && (
        <div className="col-span-full grid gap-1.5 text-[13px]">
          <p className={clsx(!isInDanger && 'text-muted')}>
            {[
              isExplained && forecastSentence(card),
              ...notes.map((note) => NOTE_TEXTS[note]),
              (isInDanger || isDetailed || risk.cause === null) && adviceFor(card),
            ]
              .filter(Boolean)
              .join(' ')}
          </p>
          {(isInDanger || isDetailed) && <CopyCommand command={reclaimCommand(board, id)} />}
        </div>
      )}
    </li>
  );
});
