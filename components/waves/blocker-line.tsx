import { PauseButton } from '@/components/pauses/pause-button';
import { cardTarget } from '@/components/pauses/targets';
import { isAtRisk, KeepButton } from '@/components/steer/keep';
import { ReleaseButton, SteerButton } from '@/components/steer/steer-button';
import { CardLink } from '@/components/ui/card-link';
import { PAUSED_LOOK, runLook, TONE_BOX, TONE_TEXT, VERDICT_LOOKS } from '@/components/ui/states';
import { Countdown } from '@/components/ui/time';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import type { Blocker } from '@/lib/rules/waves/blockers';
import { plural } from '@/lib/util/format';
import { boardPath, cardPath, withQuery } from '@/lib/util/paths';
import clsx from 'clsx';
import Link from 'next/link';
import type { ReactNode } from 'react';

const ACTIONS = { answer: 'Answer', unblock: 'Unblock…', look: 'Look' };

/** The gentlest thing that helps this run. */
function RunButton({ board, run }: { board: string; run: RunningCard }): ReactNode {
  if (isAtRisk(run) && run.keepBar === null) return <KeepButton board={board} run={run} />;
  const isSpending = run.concern?.kind === 'looping' || run.concern?.kind === 'over_limit';
  if (isSpending && run.pauseIds.length === 0) return <PauseButton target={cardTarget(board, run)} />;
  return <SteerButton board={board} card={run} run={run} />;
}

interface BlockerProps {
  board: string;
  blocker: Blocker;
  snapshot: Snapshot | undefined;
  isBoxed?: boolean;
}

export function BlockerLine({ board, blocker, snapshot, isBoxed }: BlockerProps): ReactNode {
  const { id, title, cause, reason, action, isOutside, behind } = blocker;
  const run = cause === 'run' ? snapshot?.running.find((own) => own.id === id && own.concern) : undefined;
  const isPause = cause === 'pause' || (cause === 'dispatcher' && snapshot?.dispatcher?.state === 'paused');
  const { icon: Icon, tone } = run ? runLook(run) : isPause ? PAUSED_LOOK : VERDICT_LOOKS.act;
  const isDispatcher = cause === 'dispatcher';
  const facts = isDispatcher
    ? [reason]
    : [isOutside && 'outside this wave', reason, behind > 0 && `${plural(behind, 'card waits', 'cards wait')} behind`];
  const deadline = run?.concern?.deadline;
  return (
    <div className={clsx('flex items-center gap-2', isBoxed && ['rounded-lg border px-4 py-2', TONE_BOX[tone]])}>
      <Icon size={16} className={clsx('shrink-0', TONE_TEXT[tone])} />
      <p className="min-w-0 flex-1 wrap-anywhere">
        Held up by {cause === 'pause' && 'a pause on '}
        {isDispatcher ? 'the dispatcher' : <CardLink board={board} id={id} title={title} />}{' '}
        <span className="text-muted">
          · {facts.filter(Boolean).join(' · ')}
          {deadline !== undefined && (
            <>
              {' '}
              · lost <Countdown to={deadline} prefix="in " />
            </>
          )}
        </span>
      </p>
      {run && <RunButton board={board} run={run} />}
      {action === 'release' ? (
        <ReleaseButton board={board} card={blocker} />
      ) : (
        <Link
          className={clsx('button', run && 'max-sm:hidden')}
          prefetch={false}
          href={isDispatcher ? withQuery(boardPath(board), { tab: 'dispatcher' }) : cardPath(board, id)}
        >
          {ACTIONS[action]}
        </Link>
      )}
    </div>
  );
}
