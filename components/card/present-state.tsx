import { isAtRisk, KeepButton, KeptBy } from '@/components/steer/keep';
import { PauseButton } from '@/components/pauses/pause-button';
import { cardTarget } from '@/components/pauses/targets';
import { HeartbeatStrip } from '@/components/board/heartbeat-strip';
import { Deadline, Doing, nextLoss, Spent, type Sight } from '@/components/board/running-row';
import { ReleaseButton, SteerButton } from '@/components/steer/steer-button';
import { Badge } from '@/components/ui/badge';
import { Figure } from '@/components/ui/panel';
import { runLook, TONE_BOX } from '@/components/ui/states';
import { Ago, Elapsed, Reason } from '@/components/ui/time';
import { clockTime } from '@/lib/client/dates';
import { useHover, useKept } from '@/lib/client/kept';
import type { CardView } from '@/lib/contract/cards';
import type { WaitingCard } from '@/lib/rules/dispatch/waiting-cards';
import { adviceFor, CAUSE_NAMES, NOTE_TEXTS } from '@/lib/rules/runs/advice';
import type { Concern, RunningCard } from '@/lib/rules/runs/running-cards';
import { dollars } from '@/lib/util/format';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { StoppedPanel } from './stopped-panel';

/** The badge and the heading say these already. */
const SHOWN_ABOVE: Concern['kind'][] = ['at_risk', 'looping'];

function forecastSentence({
  risk: { level, cause, earliestAt, latestAt, countsAsFailure },
}: RunningCard): string | null {
  if (cause === null || earliestAt === null || latestAt === null) return null;
  const counted = countsAsFailure ? 'will count a failure' : 'will count no failure';
  const [from, to] = [clockTime(earliestAt), clockTime(latestAt)];
  const when = from === to ? `at ${from}` : `between ${from} and ${to}`;
  if (level === 'overdue') return `The next tick takes it for ${CAUSE_NAMES[cause]}, and Hermes ${counted}.`;
  return `${cause === 'max_runtime' || cause === 'dead_worker' ? 'It' : 'Unless it beats again, it'} will be lost to ${CAUSE_NAMES[cause]} ${when}. Hermes ${counted}.`;
}

function Running({ board, run, sight }: { board: string; run: RunningCard; sight: Sight }): ReactNode {
  const look = runLook(run, sight === 'blind');
  const loss = nextLoss(run, sight);
  const isJudged = sight === 'live' && run.gate !== 'waiting';
  const sentences = [
    run.concern && !SHOWN_ABOVE.includes(run.concern.kind) && sight !== 'blind' && `It ${run.concern.predicate}.`,
    isJudged && forecastSentence(run),
    ...run.notes.map((note) => NOTE_TEXTS[note]),
    isAtRisk(run) && run.keepBar ? `It cannot be kept. ${run.keepBar}` : isJudged && adviceFor(run),
  ];
  return (
    <section aria-label="Running now" className={clsx('grid gap-3 rounded-lg border p-4', TONE_BOX[look.tone])}>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <Badge look={look} />
        <p className="min-w-0 grow text-lg font-semibold first-letter:uppercase">
          <Doing card={run} sight={sight} />
        </p>
        {sight !== 'blind' && isAtRisk(run) && <KeepButton board={board} run={run} className="button-primary" />}
        {sight !== 'blind' && run.pauseIds.length === 0 && (
          <PauseButton
            target={cardTarget(board, run)}
            className={clsx(look.tone === 'act' && !isAtRisk(run) && 'button-primary')}
          />
        )}
        {sight !== 'blind' && <SteerButton board={board} card={run} run={run} label="Nudge or stop…" />}
      </div>
      <div className="grid grid-cols-2 gap-3 sm:grid-cols-4">
        <Figure label="Spent" value={<Spent card={run} />}>
          {run.usdPerHour ? `${dollars(run.usdPerHour)} an hour` : null}
        </Figure>
        <Figure label="Running for" value={run.startedAt === null ? 'unknown' : <Elapsed since={run.startedAt} />} />
        <Figure
          label="Last heartbeat"
          value={run.lastHeartbeatAt === null ? 'none yet' : <Ago at={run.lastHeartbeatAt} />}
        >
          {run.kept && (
            <p>
              <KeptBy kept={run.kept} />
            </p>
          )}
          <HeartbeatStrip card={run} />
        </Figure>
        <Figure label={loss ? 'Lost in' : 'Reclaim'} value={<Deadline card={run} sight={sight} />}>
          {loss?.terms}
        </Figure>
      </div>
      <p className="text-muted text-[13px]">{sentences.filter(Boolean).join(' ')}</p>
    </section>
  );
}

function Waiting({ board, waiting }: { board: string; waiting: WaitingCard }): ReactNode {
  const { status, sentence, until, isParked, pauseIds } = waiting;
  const [isOver, hover] = useHover();
  const [hold] = useKept(status === 'scheduled' && !isParked ? [waiting] : [], ({ holdId }) => String(holdId), isOver);
  return (
    <section aria-label="Why it is not moving" className="surface flex flex-wrap items-center gap-2 p-4" {...hover}>
      <p className="min-w-0 flex-1 basis-56 text-base font-medium">
        <Reason text={sentence} until={until} />
      </p>
      {!pauseIds && status !== 'scheduled' && <PauseButton target={cardTarget(board, waiting)} />}
      <SteerButton
        board={board}
        card={waiting}
        label={status === 'ready' || status === 'todo' ? 'Hold or reassign…' : 'Reassign…'}
      />
      {hold && <ReleaseButton board={board} card={hold.item} isGone={hold.isGone} />}
    </section>
  );
}

/** The card's state, why, and what can be done about it. */
export function PresentState({ card, sight }: { card: CardView; sight: Sight }): ReactNode {
  const { board, running, stopped, waiting } = card;
  return (
    <>
      <StoppedPanel card={card} />
      {running && <Running board={board} run={running} sight={sight} />}
      {waiting && !stopped && <Waiting board={board} waiting={waiting} />}
    </>
  );
}
