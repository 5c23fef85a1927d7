import type { Pause } from '@/lib/contract/pauses';
import type { GateView } from '@/lib/rules/pauses/gate';
import type { LiveBoard, LiveCard } from '@/lib/hermes/facts';
import type { Dependencies } from '@/lib/rules/dispatch/dependencies';
import { judgeDispatcher, type DispatcherState, type Elsewhere } from '@/lib/rules/dispatch/dispatcher-state';
import { obstacleFor } from '@/lib/rules/dispatch/obstacles';
import { findRateLimitIncident, type RateLimitIncident } from '@/lib/rules/dispatch/rate-limits';
import { describeWaiting, isWaiting, type Hold, type WaitingCard } from '@/lib/rules/dispatch/waiting-cards';
import type { Observation } from '@/lib/rules/runs/forecast';
import type { SessionView } from '@/lib/rules/runs/progress';
import type { RunningCard } from '@/lib/rules/runs/running-cards';
import { byUrgency, describeStopped, isUnproved, type StoppedCard } from '@/lib/rules/stops/stopped-cards';
import type { RuleContext } from './context';
import { describeRunning, inOrderOfDanger, type RunCost } from '@/lib/rules/runs/describe-running';

export interface Assessment {
  running: RunningCard[];
  stopped: StoppedCard[];
  waiting: WaitingCard[];
  dispatcher: DispatcherState;
  rateLimit: RateLimitIncident | null;
  /** Each running card's session as it was judged, which may have gone on since. */
  sessions: Map<string, SessionView>;
  /** How many other cards wait for any of these. */
  behindAll: (cardIds: string[]) => number;
}

/** What is known of a board from outside its file. */
export interface Surroundings {
  dependencies: Dependencies;
  elsewhere: Elsewhere;
  lastPausedAt: number | null;
  observe: (card: LiveCard) => Observation;
  costOf: (card: LiveCard) => RunCost;
  sessionOf: (card: LiveCard) => SessionView;
  holdOf: (card: LiveCard) => Hold | undefined;
  pausesOver: (card: LiveCard) => Pause[];
  gateOf: (card: LiveCard) => Omit<GateView, 'pauseIds'>;
  /** It is in a hold that a pause made. */
  isParked: (card: LiveCard) => boolean;
}

/** Judges every unfinished card, and the dispatcher. */
export function assess(board: LiveBoard, around: Surroundings, context: RuleContext): Assessment {
  const { dependencies } = around;
  const running = board.cards
    .filter((card) => card.status === 'running')
    .map((card) => ({ card, seen: around.observe(card), session: around.sessionOf(card) }));
  const others = board.cards
    .filter((card) => card.status !== 'running')
    .map((card) => ({ card, obstacle: isWaiting(card) ? obstacleFor(card, dependencies, context) : null }));
  const waiting = others.filter(({ card }) => isWaiting(card));
  const unproved = running
    .filter(({ card, session }) => isUnproved(card, session, context.now))
    .map(({ card }) => ({ card, obstacle: null }));
  const evidence = {
    activity: board.activity,
    running: running.map(({ card }) => card),
    unreserved: running.filter(({ seen }) => seen.reservation === 'none').map(({ card }) => card),
    startable: waiting.filter(({ obstacle }) => !obstacle).map(({ card }) => card),
    elsewhere: around.elsewhere,
    lastPausedAt: around.lastPausedAt,
  };
  const dispatcher = judgeDispatcher(evidence, context);
  return {
    running: inOrderOfDanger(
      running.map(({ card, seen, session }) => {
        const gate = { ...around.gateOf(card), pauseIds: around.pausesOver(card).map(({ id }) => id) };
        return describeRunning(card, seen, around.costOf(card), session, gate, context);
      }),
    ),
    stopped: [...others, ...unproved]
      .flatMap(({ card, obstacle }) => describeStopped(card, obstacle, dependencies, context) ?? [])
      .sort(byUrgency),
    waiting: describeWaiting(
      waiting.map(({ card, obstacle }) => {
        const isParked = around.isParked(card);
        return {
          card,
          obstacle,
          isParked,
          pauses: around.pausesOver(card),
          hold: isParked ? undefined : around.holdOf(card),
        };
      }),
      dispatcher,
      evidence,
      context,
    ),
    dispatcher,
    sessions: new Map(running.map(({ card, session }) => [card.id, session])),
    behindAll: (cardIds) => dependencies.behindAll(cardIds),
    rateLimit: findRateLimitIncident(board.cards, context),
  };
}
