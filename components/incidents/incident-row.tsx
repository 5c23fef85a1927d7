import { isAtRisk, KeepButton, KeptBy } from '@/components/steer/keep';
import { PauseButton } from '@/components/pauses/pause-button';
import { cardTarget } from '@/components/pauses/targets';
import { RunsButton } from '@/components/runs/runs-button';
import { dialogs, useDialog } from '@/components/shell/dialogs';
import { LeftoverButton, ReleaseButton, SteerButton } from '@/components/steer/steer-button';
import { LimitReset } from '@/components/triage/limit-reset';
import { CardLink } from '@/components/ui/card-link';
import { lazily } from '@/components/ui/lazily';
import { lookOf, TONE_TEXT } from '@/components/ui/states';
import { Ago, Countdown, Elapsed } from '@/components/ui/time';
import { WaveLink } from '@/components/waves/wave-link';
import { useAcknowledge } from '@/lib/client/actions';
import { dateAndTime } from '@/lib/client/dates';
import { reveal } from '@/lib/client/place';
import { recallName } from '@/lib/client/remembered';
import { useSession } from '@/lib/client/session';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { TriageGroup } from '@/lib/contract/triage';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { costText, usdText } from '@/lib/rules/spend/wording';
import { boardsText, type Incident } from '@/lib/rules/verdict/incidents';
import { dollars, plural } from '@/lib/util/format';
import { boardPath, cardPath, withQuery } from '@/lib/util/paths';
import clsx from 'clsx';
import { Bell, BellOff } from 'lucide-react';
import Link from 'next/link';
import { useState, type ReactNode } from 'react';

const GroupActions = lazily(async () => (await import('@/components/triage/group-actions')).GroupActions);
const Trial = lazily(async () => (await import('@/components/triage/group-actions')).Trial);
const LimitActions = lazily(async () => (await import('@/components/pauses/limit-actions')).LimitActions);

interface RowProps {
  incident: Incident;
  snapshots: Snapshot[];
  group: TriageGroup | undefined;
  showsBoard: boolean;
  isGone: boolean;
}

function Facts({
  incident,
  run,
  showsBoard,
}: Pick<RowProps, 'incident' | 'showsBoard'> & { run: RunningCard | undefined }): ReactNode {
  const { kind, card, predicate, text, since, deadline, cost, usdPerHour, stop, acknowledged, wave, boards } = incident;
  const behind = stop?.behind ?? incident.behind;
  const silentSince =
    run && (kind === 'at_risk' || kind === 'quiet' || run.kept) && (run.lastHeartbeatAt ?? run.startedAt);
  const facts = [
    card && (predicate ?? text),
    silentSince && (
      <>
        silent <Elapsed since={silentSince} />
      </>
    ),
    run?.kept && <KeptBy kept={run.kept} />,
    deadline !== undefined && (
      <b className="text-ink">
        lost <Countdown to={deadline} prefix="in " />
      </b>
    ),
    since !== undefined &&
      (stop || kind === 'lost_together' ? (
        <Ago at={since} />
      ) : (
        <>
          for <Elapsed since={since} />
        </>
      )),
    incident.resetsAt !== undefined && <LimitReset at={incident.resetsAt} />,
    cost && cost.tokens !== null && (
      <b className="text-ink">
        {cost.usd === null ? costText(cost) : usdText(cost)}
        {usdPerHour ? ` so far, ${dollars(usdPerHour)} an hour` : deadline ? ' at stake' : ''}
      </b>
    ),
    behind && `${plural(behind, 'card waits', 'cards wait')} behind`,
    wave && wave.root !== card?.id && (
      <>
        {card ? 'in' : 'holds up'} the wave <WaveLink board={boards[0].slug} wave={wave} />
      </>
    ),
    showsBoard && boardsText(incident),
    acknowledged && `acknowledged by ${acknowledged.by} until ${dateAndTime(acknowledged.until)}`,
  ];
  return (
    <span className="text-muted [&_b]:font-semibold">
      {facts.filter(Boolean).map((fact, index) => (
        <span key={index}>
          {index > 0 && ' · '}
          {fact}
        </span>
      ))}
    </span>
  );
}

/** The page that holds the evidence, and nothing that the incident does not count. */
function placeOf({ kind, key, card, cards, stop, boards }: Incident): string | null {
  const { slug } = boards[0];
  const board = boards.length > 1 ? null : slug;
  if (card) return cardPath(slug, card.id);
  if (cards) return withQuery(boardPath(slug), { incident: key });
  if (stop) return withQuery('/triage', { board, incident: key });
  if (kind === 'rate_limit') return '/triage';
  if (kind === 'budget') return withQuery('/spend', { board });
  return kind === 'stalled' ? withQuery(boardPath(slug), { tab: 'dispatcher' }) : null;
}

export function Acknowledge({ incident, snapshots }: Pick<RowProps, 'incident' | 'snapshots'>): ReactNode {
  const show = useDialog();
  const { mutate } = useAcknowledge(incident.boards[0].slug);
  const { key, severity, acknowledged } = incident;
  const [pointedAt, setPointedAt] = useState<boolean | null>(null);
  if (useSession().viewer.role !== 'operator' || (severity !== 'act' && !acknowledged)) return null;
  // Someone else's acknowledgement must not turn a click on this into its withdrawal.
  const hasTurned = pointedAt !== null && pointedAt !== Boolean(acknowledged);
  const label = acknowledged ? 'Withdraw the acknowledgement' : 'Acknowledge';
  const marks = snapshots
    .filter(({ slug }) => incident.boards.some((board) => board.slug === slug))
    .map(({ slug, conditions }) => [slug, conditions.find((own) => own.key === key)?.mark ?? ''] as const);
  const seen = { marks: Object.fromEntries(marks), until: acknowledged?.until ?? null };
  const act = (): void =>
    acknowledged
      ? mutate({ key, seconds: 0, name: recallName(), seen })
      : show((props) => <dialogs.Acknowledge incident={incident} seen={seen} {...props} />);
  return (
    <span
      className="flex"
      onPointerEnter={() => setPointedAt(Boolean(acknowledged))}
      onPointerLeave={() => setPointedAt(null)}
    >
      <button className="button button-quiet" aria-label={label} title={label} disabled={hasTurned} onClick={act}>
        {acknowledged ? <Bell size={16} /> : <BellOff size={16} />}
      </button>
    </span>
  );
}

export function IncidentRow({ incident, snapshots, group, showsBoard, isGone }: RowProps): ReactNode {
  const { kind, card, text, key, runs } = incident;
  const { slug } = incident.boards[0];
  const snapshot = snapshots.find((own) => own.slug === slug);
  const { icon: Icon, word, tone } = lookOf(incident);
  const run = kind === 'leftover_worker' ? undefined : snapshot?.running.find(({ id }) => id === card?.id);
  const advice =
    kind === 'stalled'
      ? snapshot?.dispatcher?.sentence
      : (snapshot?.problems.find(({ code }) => key === `problem:${code}`)?.message.replace(`${text}. `, '') ??
        group?.fix);
  const place = placeOf(incident);
  const offersPause = run?.pauseIds.length === 0 && (kind === 'looping' || kind === 'over_limit' || kind === 'runaway');
  const offersKeep = kind === 'at_risk' && run !== undefined && isAtRisk(run);
  const primary = clsx(tone === 'act' && 'button-primary');

  return (
    <li
      data-tone={tone}
      inert={isGone}
      className={clsx(
        'flex flex-wrap items-center gap-x-3 gap-y-1 border-t px-4 py-1.5',
        isGone && 'opacity-50 grayscale',
      )}
    >
      <div className="flex min-h-8 min-w-0 flex-1 basis-56 items-center gap-3">
        <Icon role="img" aria-label={word} size={18} className={clsx('shrink-0', TONE_TEXT[tone])} />
        <div className="min-w-0">
          <span className={clsx('mr-2', tone === 'act' ? 'text-[15px] font-semibold' : 'font-medium')}>
            {card ? <CardLink board={slug} {...card} /> : text}
          </span>{' '}
          {isGone ? 'This is over.' : <Facts incident={incident} run={run} showsBoard={showsBoard} />}
          {advice && <p className="text-muted text-[13px]">{advice}</p>}
          {offersKeep && run.keepBar && !isGone && (
            <p className="text-muted text-[13px]">It cannot be kept. {run.keepBar}</p>
          )}
          {group?.trial && <Trial recovery={group.trial} />}
        </div>
      </div>
      <div className="ml-auto flex flex-wrap items-center justify-end gap-1.5">
        {offersKeep && <KeepButton board={slug} run={run} className={primary} />}
        {offersPause && <PauseButton target={cardTarget(slug, run)} className={primary} />}
        {(kind === 'rate_limit' || group?.profile) && (
          <LimitActions snapshots={snapshots} resetsAt={incident.resetsAt} stoppedOf={group?.profile ?? undefined} />
        )}
        {card && (run || kind === 'rerun' || kind === 'unfinished_action') && (
          <SteerButton
            board={slug}
            card={card}
            run={run}
            label={kind === 'unfinished_action' ? 'Actions…' : undefined}
            className={clsx(!offersPause && !(offersKeep && run.keepBar === null) && primary)}
          />
        )}
        {card && kind === 'guardrail_hold' && (
          <ReleaseButton board={slug} card={snapshot?.waiting.find(({ id }) => id === card.id) ?? card} />
        )}
        {card && kind === 'leftover_worker' && <LeftoverButton board={slug} card={card} />}
        {group && <GroupActions group={group} isBrief />}
        {place && (
          <Link
            className={clsx('button', card && 'max-sm:hidden')}
            prefetch={false}
            href={place}
            // What opens on a board's page brings itself into view, but cannot tell that it was asked for again.
            scroll={!place.startsWith(`${boardPath(slug)}?`)}
            onClick={() =>
              place === location.pathname + location.search && reveal(document.querySelector('[data-opened]'))
            }
            {...(!card && { 'data-row': true })}
          >
            {key === 'stopped:question' ? 'Answer' : 'Look'}
          </Link>
        )}
        {runs && (
          <RunsButton
            className="button"
            data-row
            list={{ title: text, filter: { board: slug, runs: runs.ids.join() }, since: runs.since }}
          >
            Look
          </RunsButton>
        )}
        <Acknowledge incident={incident} snapshots={snapshots} />
      </div>
    </li>
  );
}
