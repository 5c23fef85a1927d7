// Raises the pauses that guardrails call for, and ends those whose reason has passed. It remembers nothing.
import type { Pause } from '@/lib/contract/pauses';
import type { ActionHost, BoardControls } from '@/lib/monitor/handle';
import { limitsFor } from '@/lib/rules/runs/guardrails';
import { BY_GUARDRAIL, isReliable } from './guardrails';
import { actingLimitsOn, sharedLimits, type SharedLimit } from './limits';
import { recordPause, recordResume, type PauseOrder } from './pause-orders';

const BY_ITSELF = { actor: 'Lapsewatch' };

function calledForOn(board: BoardControls): (PauseOrder & Pick<Pause, 'guardrail'>)[] {
  const running = isReliable(board) ? (board.state.assessment?.running ?? []) : [];
  return running.flatMap(({ id, title, runId, wave, breaches }) =>
    breaches
      .filter(({ pauses, holds }) => pauses && !holds)
      .map(({ guardrail, predicate, limit }) => ({
        guardrail,
        ...(guardrail === 'wave_usd' && wave
          ? { scope: 'wave', target: wave.root, title: board.waves.nameOf(id)?.title ?? title }
          : { scope: 'card', target: id, title }),
        wish: {
          ...{ board: board.slug, until: null, limit, stopsUngated: false },
          reason: guardrail === 'wave_usd' ? 'It has passed its limit for one wave.' : `It ${predicate}.`,
          runId: guardrail === 'loop' || guardrail === 'run_usd' ? runId : null,
        },
      })),
  );
}

/** Why a pause on a card or a wave is over, if it is. */
function endOnBoard(board: BoardControls, { scope, cardId, runId, limit, guardrail }: Pause): string | null {
  const { assessment, context } = board.state;
  if (!assessment || !context || !isReliable(board) || (scope === 'wave' && board.freshness.isGrouping)) return null;
  const isOwn = ({ id }: { id: string }): boolean => (scope === 'wave' ? board.waves.of(id)?.root : id) === cardId;
  const running = assessment.running.filter(isOwn);
  const [card] = [...running, ...assessment.waiting.filter(isOwn), ...assessment.stopped.filter(isOwn)];
  if (!card) return 'Its work has ended.';
  const isStoppedForIt =
    board.ledger.parkedCards().some((parked) => parked.runId === runId) ||
    board.ledger.intents().some(({ target }) => target === cardId);
  if (runId !== null && running[0]?.runId !== runId && !isStoppedForIt) return 'Its run has ended.';
  if (!guardrail) return null;

  const set = limitsFor(context.guardrails, card.profile);
  if (scope === 'card' && !set.pauses?.includes(guardrail)) return 'That guardrail no longer pauses.';
  const usd = { run_usd: set.runUsd, card_usd: set.cardUsd, wave_usd: context.guardrails.waveUsd }[guardrail as string];
  const current = running.flatMap((run) => actingLimitsOn(board, run)).find(({ key }) => key === limit?.key);
  return limit && (usd ?? Infinity) > (current ?? limit).spent && usd !== limit.step ? 'Its limit was raised.' : null;
}

function endOf(monitor: ActionHost, pause: Pause, shared: SharedLimit[]): string | null {
  const { until, limit, cardId, board: slug } = pause;
  if (until !== null && monitor.now >= until) return limit ? 'The limit’s period has turned.' : 'Its time is up.';
  const board = monitor.boards.find((own) => own.slug === slug);
  if (cardId !== null) return board ? endOnBoard(board, pause) : null;
  if (!limit) return null;
  const current = shared.find((own) => own.limit.key === limit.key);
  // Spend that only seems to have fallen, as while a file cannot be read, ends nothing.
  const isRaised = current?.isPassed === false && current.limit.limit > limit.limit;
  const set = limitsFor(monitor.policy.guardrails, pause.profile);
  // A plan that has not been asked about yet, as after a restart, still pauses.
  const isUnset =
    !current &&
    (limit.guardrail === 'budget' ||
      monitor.policy.guardrails.planPercent === undefined ||
      !set.pauses?.includes('plan'));
  return isRaised ? 'Its limit was raised.' : isUnset ? 'That limit no longer pauses.' : null;
}

/** Returns whether any pause began or ended. */
export function raisePauses(monitor: ActionHost): boolean {
  const shared = sharedLimits(monitor);
  const wanted = [
    ...monitor.boards.flatMap(calledForOn),
    ...shared
      .filter(({ isPassed }) => isPassed)
      .map(({ scope, target, limit, board, until, reason }) => ({
        ...{ scope, target, title: null, guardrail: limit.guardrail },
        wish: { board, until, reason, limit, runId: null, stopsUngated: false },
      })),
  ];
  const keyOf = ({ limit, board, runId }: PauseOrder['wish']): string => limit?.key ?? `${board} ${runId}`;
  const pauses = monitor.pauses();
  const ended = pauses.flatMap((pause) => {
    const note = endOf(monitor, pause, shared);
    return note === null ? [] : { pause, note };
  });
  const standing = new Set(
    pauses.filter((pause) => pause.guardrail && !ended.some((own) => own.pause === pause)).map(keyOf),
  );
  const before = standing.size;
  for (const { guardrail, ...order } of wanted) {
    if (!standing.has(keyOf(order.wish)))
      recordPause(monitor, order, { ...BY_GUARDRAIL, guardrail, note: order.wish.reason });
    standing.add(keyOf(order.wish));
  }
  for (const { pause, note } of ended) recordResume(monitor, pause, { ...BY_ITSELF, note }, null);
  return ended.length > 0 || standing.size > before;
}
