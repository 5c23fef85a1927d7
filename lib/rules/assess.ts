import type { LiveBoard, LiveCard } from '@/lib/hermes/facts';
import type { RuleContext } from './context';
import type { Dependencies } from './dependencies';
import { judgeDispatcher, type DispatcherState, type Elsewhere } from './dispatcher-state';
import type { Observation } from './forecast';
import { holdOn } from './holds';
import { findRateLimitIncident, type RateLimitIncident } from './rate-limits';
import { byDanger, describeRunning, type RunningCard } from './running-cards';
import { byUrgency, describeStopped, type StoppedCard } from './stopped-cards';
import { describeWaiting, isWaiting, type WaitingCard } from './waiting-cards';

export interface Assessment {
  running: RunningCard[];
  stopped: StoppedCard[];
  waiting: WaitingCard[];
  dispatcher: DispatcherState;
  rateLimit: RateLimitIncident | null;
}

/** What is known of a board from outside its file. */
export interface Surroundings {
  dependencies: Dependencies;
  elsewhere: Elsewhere;
  lastPausedAt: number | null;
  observe: (card: LiveCard) => Observation;
  costOf: (card: LiveCard) => Pick<RunningCard, 'spend' | 'timesNorm'>;
}

/** Judges every unfinished card, and the dispatcher. */
export function assess(board: LiveBoard, around: Surroundings, context: RuleContext): Assessment {
  const { dependencies } = around;
  const running = board.cards
    .filter((card) => card.status === 'running')
    .map((card) => ({ card, seen: around.observe(card) }));
  const others = board.cards
    .filter((card) => card.status !== 'running')
    .map((card) => ({ card, hold: isWaiting(card) ? holdOn(card, dependencies, context) : null }));
  const waiting = others.filter(({ card }) => isWaiting(card));
  const evidence = {
    activity: board.activity,
    running: running.map(({ card }) => card),
    unheld: running.filter(({ seen }) => seen.hold === 'none').map(({ card }) => card),
    startable: waiting.filter(({ hold }) => !hold).map(({ card }) => card),
    elsewhere: around.elsewhere,
    lastPausedAt: around.lastPausedAt,
  };
  const dispatcher = judgeDispatcher(evidence, context);
  return {
    running: running.map(({ card, seen }) => describeRunning(card, seen, around.costOf(card), context)).sort(byDanger),
    stopped: others
      .flatMap(({ card, hold }) => describeStopped(card, hold, dependencies, context) ?? [])
      .sort(byUrgency),
    waiting: describeWaiting(waiting, dispatcher, evidence, context),
    dispatcher,
    rateLimit: findRateLimitIncident(board.cards, context),
  };
}
