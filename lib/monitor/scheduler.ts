import { IDLE_POLL_MS } from '@/lib/monitor/boards/attention';
import type { BoardWatcher } from '@/lib/monitor/boards/board-watcher';
import type { Roster } from '@/lib/monitor/boards/roster';
import { SLICE_MS } from '@/lib/util/turns';
import type { Clock } from './clock';
import { Loop, type Rest } from './loop';

const WORK_SLICE_MS = 8;
export const LOOK_SLICE_MS = 30;
const STAND_ASIDE_MS = 1500;
const FIRST_PAGE_MS = 500;
/** A deadline that passes writes nothing, so snapshots are also rebuilt by age: sooner for someone who asks. */
export const OLDEST_SNAPSHOT_MS = { resting: 60_000, active: 3000, askedFor: 1000 };
/** With more boards than this, those on which nothing runs are looked at less often. */
const MANY_BOARDS = 20;

/** It stops between steps, saying whether viewers have just been told something, and returns whether work is waiting. */
type Turn = Generator<boolean, boolean>;

/** The work that belongs to no one board. */
interface Chores {
  eachTurn: () => void;
  /** Does a step once no board has work left, and returns whether there was one. */
  whenIdle: () => boolean;
  /** When anything that the boards' verdicts share last changed. */
  changedMs: () => number;
}

/** Decides what is done next, and for how long. It knows nothing of what the steps do. */
export class Scheduler {
  readonly loop: Loop;
  private standsAsideUntilMs = -Infinity;
  private stoodAsideMs = -Infinity;
  /** The boards that have yet to have a step of background work in this round. */
  private round: BoardWatcher[] = [];
  /** The boards that are owed a look, longest first. */
  private readonly due = new Set<BoardWatcher>();
  /** The turn that the loop broke off. */
  private unfinished: Turn | null = null;

  constructor(
    private readonly roster: Roster,
    private readonly clock: Clock,
    private readonly chores: Chores,
  ) {
    this.loop = new Loop(clock, () => this.attendAndTurn());
  }

  /** Whoever starts a server is about to open a page. */
  start(): void {
    this.standsAsideUntilMs = this.clock.elapsedMs() + FIRST_PAGE_MS;
    this.loop.start();
  }

  /** Puts background work off so that a page can load. Work gets as long again before it is put off once more. */
  standAside(): void {
    const nowMs = this.clock.elapsedMs();
    if (nowMs - this.stoodAsideMs < 2 * STAND_ASIDE_MS) return;
    this.stoodAsideMs = nowMs;
    this.standsAsideUntilMs = nowMs + STAND_ASIDE_MS;
  }

  /** One whole turn. Returns whether background work is waiting. */
  turn(): boolean {
    const turn = this.steps();
    for (;;) {
      const { done, value } = turn.next();
      if (done) return value;
    }
  }

  /** Does background work for about this long, a step for each board in turn, and returns whether some is left. */
  work(budgetMs: number): boolean {
    const deadline = performance.now() + budgetMs;
    while (this.roster.isOpening) {
      this.roster.openNext();
      if (performance.now() >= deadline) return true;
    }
    const quiet = this.roster.watchers.filter(({ attention }) => !attention.awaitsLull);
    this.round = this.round.filter((watcher) => quiet.includes(watcher));
    for (let idle = -this.round.length; idle < quiet.length || this.chores.whenIdle();) {
      if (this.round.length === 0) this.round = [...quiet];
      idle = this.round.shift()?.work() ? 0 : idle + 1;
      if (performance.now() >= deadline) return true;
    }
    return false;
  }

  private *steps(): Turn {
    this.chores.eachTurn();
    for (const watcher of this.roster.watchers)
      if (watcher.attention.isDue && this.roster.isOpen(watcher)) this.due.add(watcher);
    const deadline = performance.now() + LOOK_SLICE_MS;
    for (const watcher of this.due) {
      if (performance.now() >= deadline) break;
      this.due.delete(watcher);
      const look = this.lookAt(watcher);
      while (this.isWatched(watcher)) {
        const { done, value } = look.next();
        if (done) break;
        yield value;
      }
    }
    const hasWork =
      (this.roster.isOpening || this.clock.elapsedMs() >= this.standsAsideUntilMs) && this.work(WORK_SLICE_MS);
    yield false;
    return (yield* this.publishOldSnapshots()) || hasWork || this.due.size > 0;
  }

  private *lookAt(watcher: BoardWatcher): Generator<boolean, void> {
    watcher.readBoard();
    yield false;
    watcher.copyNews();
    yield false;
    watcher.followSessions();
    yield false;
    if (watcher.isOutdated) yield* this.publish(watcher);
    watcher.maintain();
    yield false;
  }

  private *publish(watcher: BoardWatcher): Generator<boolean, void> {
    watcher.prepareRebuild();
    yield false;
    if (this.isWatched(watcher)) this.roster.publish(watcher);
    yield true;
  }

  private isWatched(watcher: BoardWatcher): boolean {
    return this.roster.get(watcher.location.slug) === watcher;
  }

  private isResting({ isDormant, hasNothingRunning }: BoardWatcher): boolean {
    return isDormant || (hasNothingRunning && this.roster.watchers.length > MANY_BOARDS);
  }

  /** Returns whether some are left for the next turn. */
  private *publishOldSnapshots(): Turn {
    const oldestMs = (watcher: BoardWatcher): number => {
      if (!this.isResting(watcher)) return OLDEST_SNAPSHOT_MS.active;
      const changedMs = this.chores.changedMs();
      return Math.min(OLDEST_SNAPSHOT_MS.resting, this.clock.elapsedMs() - changedMs + 1);
    };
    const deadline = performance.now() + LOOK_SLICE_MS;
    const old = this.roster.watchers.filter(
      (watcher) => this.roster.isOpen(watcher) && watcher.isOlderThan(oldestMs(watcher)),
    );
    for (const watcher of old.sort((a, b) => a.builtAtMs - b.builtAtMs)) {
      if (performance.now() >= deadline) return true;
      yield* this.publish(watcher);
    }
    return false;
  }

  /** Takes a turn, or goes on with one. It breaks off when it has taken long, and so that a new snapshot is sent at once. */
  private advance(): boolean | 'unfinished' {
    if (!this.unfinished)
      for (const watcher of this.roster.watchers) watcher.attention.check(this.loop.wake, this.isResting(watcher));
    const turn = this.unfinished ?? this.steps();
    this.unfinished = null;
    const deadline = performance.now() + SLICE_MS;
    for (;;) {
      const { done, value } = turn.next();
      if (done) return value;
      if (value || performance.now() >= deadline) break;
    }
    this.unfinished = turn;
    return 'unfinished';
  }

  private attendAndTurn(): Rest {
    const hasWork = this.advance();
    if (hasWork) return hasWork === true ? 0 : hasWork;
    return Math.min(IDLE_POLL_MS.active, ...this.roster.watchers.map(({ attention }) => attention.nextLookInMs));
  }
}
