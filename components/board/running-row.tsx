import { isAtRisk, KeepButton, KeptBy } from '@/components/steer/keep';
import { PauseButton } from '@/components/pauses/pause-button';
import { cardTarget, profileTarget } from '@/components/pauses/targets';
import { SteerButton } from '@/components/steer/steer-button';
import { Badge } from '@/components/ui/badge';
import { CardLink } from '@/components/ui/card-link';
import { runLook, TONE_TEXT } from '@/components/ui/states';
import { Ago, Countdown, Elapsed } from '@/components/ui/time';
import { serverNow, useTimed } from '@/lib/client/clock';
import type { Snapshot } from '@/lib/contract/snapshot';
import { progressText } from '@/lib/rules/runs/progress-text';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { stakeText, usdText } from '@/lib/rules/spend/wording';
import { tokens } from '@/lib/util/format';
import clsx from 'clsx';
import { memo, type ReactNode } from 'react';
import { HeartbeatStrip } from './heartbeat-strip';

export const RUNNING_COLUMNS =
  'md:grid-cols-[7.5rem_minmax(0,3fr)_minmax(0,2fr)_5rem_6.5rem_7rem_9.5rem] xl:grid-cols-[7.5rem_minmax(0,3fr)_minmax(0,2fr)_12rem_6.5rem_7rem_9.5rem]';

/** `blind`: the board cannot be read, so what is shown may be long past. */
export type Sight = 'live' | 'paused' | 'blind';

export const sightOf = ({ verdict, dispatcher }: Snapshot, isStale: boolean): Sight =>
  isStale || verdict === 'unknown' ? 'blind' : dispatcher?.state === 'paused' ? 'paused' : 'live';

/** The soonest loss that can be counted down to, and what it depends on. */
export function nextLoss(
  { risk, concern, gate }: RunningCard,
  sight: Sight,
): { at: number; terms: string | null } | null {
  if (sight === 'blind' || gate === 'waiting') return null;
  const reclaimAt = sight === 'live' ? risk.earliestAt : null;
  const { deadline = Infinity, isAtPace } = concern ?? {};
  // Neither Hermes's pause nor a hold keeps a worker from using up its calls.
  if (deadline < (reclaimAt ?? (isAtPace ? Infinity : -Infinity)))
    return { at: deadline, terms: isAtPace ? 'at this pace' : null };
  if (reclaimAt === null || risk.level === 'overdue') return null;
  const isCertain = risk.cause === 'max_runtime' || risk.cause === 'dead_worker' || risk.cause === 'orphaned';
  return { at: reclaimAt, terms: isCertain ? null : 'if silent' };
}

export function Deadline({ card, sight }: { card: RunningCard; sight: Sight }): ReactNode {
  const { risk, concern } = card;
  const loss = nextLoss(card, sight);
  if (loss)
    return (
      <span className={clsx(concern?.deadline !== undefined && ['font-semibold', TONE_TEXT[concern.severity]])}>
        <Countdown to={loss.at} />
      </span>
    );
  if (sight !== 'live') return sight === 'paused' ? 'paused' : 'unknown';
  if (card.gate === 'waiting') return 'paused';
  if (risk.earliestAt === null) return risk.level === 'held' ? 'held' : 'never';
  return (
    <b className="text-act">
      <Elapsed since={risk.latestAt ?? risk.earliestAt} /> late
    </b>
  );
}

export function Doing({ card: { progress }, sight }: { card: RunningCard; sight: Sight }): ReactNode {
  return useTimed(() => (sight === 'blind' ? 'unknown' : progressText(progress, serverNow())));
}

export function Spent({ card: { spend } }: { card: RunningCard }): ReactNode {
  if (!spend) return 'not measured';
  const amount =
    spend.tokens === null
      ? `est. ${tokens(spend.estimatedTokens)}`
      : spend.usd === null
        ? tokens(spend.tokens)
        : usdText(spend);
  return (
    <span title={stakeText(spend)}>
      {amount} <span className="text-muted">{spend.multiplier}×</span>
    </span>
  );
}

export const RunningRow = memo(function RunningRow({
  board,
  card,
  sight,
}: {
  board: string;
  card: RunningCard;
  sight: Sight;
}): ReactNode {
  const { id, title, profile, lastHeartbeatAt, risk, concern } = card;
  const loss = nextLoss(card, sight);
  return (
    <li
      data-risk={risk.level}
      className={clsx(
        'group grid min-h-11 grid-cols-[minmax(0,1fr)_auto] items-center gap-x-3 border-t px-4 py-1 text-[13px] tabular-nums',
        RUNNING_COLUMNS,
      )}
    >
      <div className="flex min-w-0 items-center gap-2 md:contents">
        <Badge look={runLook(card, sight === 'blind')} />
        <div className="flex min-w-0 items-baseline gap-2 text-sm [&>a]:truncate">
          <CardLink board={board} id={id} title={title} />
          <span className="note max-w-24 shrink-0 truncate max-md:hidden">{profile}</span>
          {profile && sight !== 'blind' && (
            <PauseButton
              target={profileTarget(profile)}
              label={null}
              className="button-quiet -my-2 -ml-2 self-center opacity-0 group-hover:opacity-100 focus:opacity-100 max-md:hidden"
            />
          )}
        </div>
      </div>
      <div className="text-muted flex flex-wrap gap-x-3 max-md:row-start-2 md:contents">
        <span className={clsx('max-md:w-full md:truncate', concern && 'text-ink')}>
          <Doing card={card} sight={sight} />
          {card.kept && (
            <span className="block text-xs whitespace-normal">
              <KeptBy kept={card.kept} />
            </span>
          )}
        </span>
        <span className="flex items-center justify-end gap-2 whitespace-nowrap">
          <span className="mr-auto max-xl:hidden">
            <HeartbeatStrip card={card} />
          </span>
          <span className="md:sr-only">last beat </span>
          {lastHeartbeatAt === null ? 'none yet' : <Ago at={lastHeartbeatAt} />}
        </span>
        <span className="text-right whitespace-nowrap">
          <span className="md:sr-only">{loss ? 'lost in ' : 'reclaim: '}</span>
          <Deadline card={card} sight={sight} />
          {loss?.terms && <span className="md:block md:text-xs"> {loss.terms}</span>}
        </span>
        <span className="text-ink text-right whitespace-nowrap">
          <Spent card={card} />
        </span>
      </div>
      {sight !== 'blind' && (
        <div className="row-span-2 flex justify-end gap-x-1.5 gap-y-1 max-md:col-start-2 max-md:row-start-1 max-md:flex-col md:row-span-1">
          {isAtRisk(card) ? (
            <KeepButton board={board} run={card} />
          ) : (
            card.pauseIds.length === 0 && <PauseButton target={cardTarget(board, card)} />
          )}
          <SteerButton board={board} card={card} run={card} />
        </div>
      )}
    </li>
  );
});
