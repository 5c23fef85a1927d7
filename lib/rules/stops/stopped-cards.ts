import type { LiveCard } from '@/lib/hermes/facts';
import type { RuleContext } from '@/lib/rules/context';
import type { Dependencies } from '@/lib/rules/dispatch/dependencies';
import { obstacleFor, type Obstacle } from '@/lib/rules/dispatch/obstacles';
import type { SessionView } from '@/lib/rules/runs/progress';
import { diagnoseEmptyBalance, diagnoseGuarded, diagnoseStopped, type Diagnosis } from './cause';

/** A provider refuses a run long before this. */
const REFUSED_WITHIN_SECONDS = 600;

interface UnblockWarning {
  text: string;
  until: number | null;
}

export interface StoppedCard extends Diagnosis {
  id: string;
  title: string;
  status: string;
  profile: string | null;
  blockId: string;
  since: number | null;
  /** How many cards wait for this one. */
  behind: number;
  canUnblock: boolean;
  warnings: UnblockWarning[];
}

function warningsFor(
  card: LiveCard,
  { cause, resetsAt = 0 }: Diagnosis,
  dependencies: Dependencies,
  context: RuleContext,
): UnblockWarning[] {
  const hasParents = dependencies.parentsOf(card.id).length > 0;
  const freed = { ...card, status: hasParents ? 'todo' : 'ready', lastError: null };
  const obstacle = obstacleFor(freed, dependencies, context);
  const warnings = obstacle ? [{ text: `It will not start yet. ${obstacle.sentence}`, until: obstacle.until }] : [];
  if (resetsAt > context.now) warnings.push({ text: 'The provider’s limit still stands.', until: resetsAt });
  if (cause === 'deadlock') warnings.push({ text: 'An unblock alone only repeats the block.', until: null });
  if (card.blockRecurrences > 0) {
    warnings.push({
      text: 'If its worker blocks it again for the same kind of reason, Hermes moves it to triage, where it cannot be unblocked.',
      until: null,
    });
  }
  return warnings;
}

/** A retry proves nothing until a model replies, or it has outlasted any refusal. Until then its card's stop stands. */
export function isUnproved({ run }: LiveCard, session: SessionView, now: number): boolean {
  const hasReplied = typeof session === 'object' && session.hasReplied;
  return !hasReplied && now - (run?.startedAt ?? 0) < REFUSED_WITHIN_SECONDS;
}

/** The card as a stopped card, or null if it will move without a person. */
export function describeStopped(
  card: LiveCard,
  obstacle: Obstacle | null,
  dependencies: Dependencies,
  context: RuleContext,
): StoppedCard | null {
  const { stop, runs, stopMark, lastMovedAt } = card.details;
  const isGuarded = obstacle?.reason === 'blocker_auth';
  const isLooped = card.status === 'triage' && stop?.by === 'block_loop';
  const emptyBalance = diagnoseEmptyBalance(card);
  if (card.status !== 'blocked' && !isGuarded && !isLooped && !emptyBalance) return null;

  const canUnblock = card.status === 'blocked' || (card.status === 'ready' && isGuarded);
  const diagnosis = emptyBalance ?? (isGuarded ? diagnoseGuarded(card) : diagnoseStopped(card, dependencies));
  return {
    id: card.id,
    title: card.title,
    status: card.status,
    profile: card.assignee ?? runs[0]?.profile ?? null,
    // Each retry of an empty balance is the same stop.
    blockId: emptyBalance ? card.id : stopMark,
    since: stop?.at ?? runs[0]?.endedAt ?? (isGuarded ? card.createdAt : (lastMovedAt ?? card.createdAt)),
    behind: dependencies.behind(card.id),
    canUnblock,
    warnings: canUnblock ? warningsFor(card, diagnosis, dependencies, context) : [],
    ...diagnosis,
  };
}

export function byUrgency(a: StoppedCard, b: StoppedCard): number {
  return b.behind - a.behind || (a.since ?? 0) - (b.since ?? 0) || (a.id < b.id ? -1 : 1);
}
