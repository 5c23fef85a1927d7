import { dialogs, useDialog } from '@/components/shell/dialogs';
import { SteerButton } from '@/components/steer/steer-button';
import { CardLink } from '@/components/ui/card-link';
import { PAUSED_LOOK, TONE_BOX } from '@/components/ui/states';
import { Ago, Until } from '@/components/ui/time';
import { WaveLink } from '@/components/waves/wave-link';
import { useResume } from '@/lib/client/actions';
import { useHover, useKept } from '@/lib/client/kept';
import type { Live } from '@/lib/client/live';
import { useActionBar } from '@/lib/client/session';
import type { Pause } from '@/lib/contract/pauses';
import { effectText, scopeText, usedText } from '@/lib/rules/pauses/wording';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { shownPauses, type ShownPause } from './shown';

export function Subject({ pause }: { pause: Pause }): ReactNode {
  const { scope, board, boardName, cardId } = pause;
  if (board === null || cardId === null)
    return `${scopeText(pause)}${scope === 'profile' && boardName ? ` on ${boardName}` : ''}`;
  const title = pause.title ?? cardId;
  return scope === 'wave' ? (
    <>
      The wave <WaveLink board={board} wave={{ root: cardId, title }} />
    </>
  ) : (
    <CardLink board={board} id={cardId} title={title} />
  );
}

export function ResumeButton({ pause }: { pause: ShownPause }): ReactNode {
  const show = useDialog();
  const { mutate, isPending } = useResume(pause.id);
  const { limit } = pause;
  const label = limit ? 'Resume…' : 'Resume';
  return (
    useActionBar() === null && (
      <button
        className={clsx('button', pause.needsPerson && pause.guardrail !== 'loop' && 'button-primary')}
        aria-label={`${label} ${pause.title ?? scopeText(pause)}`}
        disabled={isPending}
        onClick={() =>
          limit ? show((props) => <dialogs.Resume pause={pause} limit={limit} {...props} />) : mutate({})
        }
      >
        {label}
      </button>
    )
  );
}

/** A loop that is only resumed goes on looping, so what changes its course comes first. */
function LoopRemedy({ pause: { guardrail, board, cardId }, live }: { pause: ShownPause; live: Live }): ReactNode {
  if (guardrail !== 'loop' || board === null || live.isStale) return null;
  const run = live.snapshots.find(({ slug }) => slug === board)?.running.find(({ id }) => id === cardId);
  return run && <SteerButton board={board} card={run} run={run} label="Nudge or stop…" className="button-primary" />;
}

function Effect({ pause, live }: { pause: ShownPause; live: Live }): ReactNode {
  if (live.isStale || pause.isUnseen) return 'Whether spending has stopped cannot be seen just now.';
  // One board's page knows nothing of the others that the pause reaches.
  const isPart = pause.board === null && live.snapshots.length < live.allBoards.length;
  const text = effectText(pause);
  return isPart ? `On this board, ${text.charAt(0).toLowerCase()}${text.slice(1)}` : text;
}

export interface PauseRowsProps {
  live: Live;
  /** Which of the boards' pauses belong on this page. */
  only?: (pause: ShownPause) => boolean;
  /** More to offer beside Resume. */
  beside?: (pause: ShownPause) => ReactNode;
}

export function PauseRows({ live, only = () => true, beside }: PauseRowsProps): ReactNode {
  const [isOver, hover] = useHover();
  const rows = useKept(shownPauses(live.snapshots).filter(only), ({ id }) => String(id), isOver);
  if (rows.length === 0) return null;
  return (
    <ul aria-label="Pauses" {...hover}>
      {rows.map(({ key, item: pause, isGone }) => (
        <li
          key={key}
          inert={isGone}
          className={clsx(
            'flex flex-wrap items-center gap-x-3 gap-y-1 border-t px-4 py-2',
            isGone ? 'opacity-50 grayscale' : TONE_BOX.paused,
          )}
        >
          <PAUSED_LOOK.icon size={18} className={clsx('shrink-0', pause.isIncident ? 'text-act' : 'text-accent')} />
          <div className="min-w-0 flex-1 basis-56 wrap-anywhere">
            <p>
              <span className="mr-1 font-semibold">
                <Subject pause={pause} /> {isGone ? 'was' : 'is'} paused
              </span>{' '}
              <span className="text-muted">
                by {pause.by} <Ago at={pause.since} />, until{' '}
                {pause.until === null ? (
                  'it is resumed'
                ) : (
                  <>
                    <Until at={pause.until} />, when it ends by itself
                  </>
                )}
                {pause.cardId !== null && live.snapshots.length > 1 && ` · ${pause.boardName}`}
                {pause.needsPerson && pause.until === null && (
                  <b className="text-act font-semibold"> · waiting for a person</b>
                )}
              </span>
            </p>
            {pause.reason && (
              <p dir="auto" className="line-clamp-3 text-[13px]">
                {pause.reason} {pause.limit && usedText(pause.limit)}
              </p>
            )}
            <p className="text-muted text-[13px]">
              {isGone ? 'This pause has ended.' : <Effect pause={pause} live={live} />}
              {pause.trouble && <b className="text-act font-semibold"> {pause.trouble}</b>}
            </p>
          </div>
          <div className="ml-auto flex items-center gap-1.5">
            <LoopRemedy pause={pause} live={live} />
            <ResumeButton pause={pause} />
            {beside?.(pause)}
          </div>
        </li>
      ))}
    </ul>
  );
}
