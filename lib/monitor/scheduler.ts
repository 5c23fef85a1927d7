import type { BoardWatcher } from '@/lib/monitor/boards/board-watcher';
import type { Roster } from '@/lib/monitor/boards/roster';
import type { Clock } from './clock';
import { Loop, type Urgency } from './loop';

const WORK_SLICE_MS = 8;
export const LOOK_SLICE_MS = 30;
const STAND_ASIDE_MS = 1500;
/** A deadline that passes writes nothing, so snapshots are also rebuilt by age: sooner for someone who asks. */
export const OLDEST_SNAPSHOT_MS = { dormant: 60_000, idle: 3000, askedFor: 1000 };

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
  /** The boards that have yet to have a step of background work in this round. */
  private round: BoardWatcher[] = [];
  /** The boards that are owed a look, longest first. */
  private readonly due = new Set<BoardWatcher>();

  constructor(
    private readonly roster: Roster,
    private readonly clock: Clock,
    private readonly chores: Chores,
  ) {
    this.loop = new Loop(clock, () => this.attendAndTurn());
  }

  /** Puts background work off so that a page can load. Work gets as long again before it is put off once more. */
  standAside(): void {
    const nowMs = this.clock.elapsedMs();
    if (nowMs >= this.standsAsideUntilMs + STAND_ASIDE_MS) this.standsAsideUntilMs = nowMs + STAND_ASIDE_MS;
  }

  /** One turn of the loop. Returns whether background work is waiting. */
  turn(): boolean {
    this.chores.eachTurn();
    for (const watcher of this.roster.watchers)
      if (watcher.attention.isDue && this.roster.isOpen(watcher)) this.due.add(watcher);
    const deadline = performance.now() + LOOK_SLICE_MS;
    for (const watcher of this.due) {
      if (performance.now() >= deadline) break;
      this.due.delete(watcher);
      if (this.roster.get(watcher.location.slug) !== watcher) continue;
      if (watcher.poll()) this.roster.publish(watcher);
      watcher.maintain();
    }
    const hasWork =
      (this.roster.isOpening || this.clock.elapsedMs() >= this.standsAsideUntilMs) && this.work(WORK_SLICE_MS);
    return this.publishOldSnapshots() || hasWork || this.due.size > 0;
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

  /** Returns whether some are left for the next turn. */
  private publishOldSnapshots(): boolean {
    const dormantMs = Math.min(OLDEST_SNAPSHOT_MS.dormant, this.clock.elapsedMs() - this.chores.changedMs() + 1);
    const deadline = performance.now() + LOOK_SLICE_MS;
    const old = this.roster.watchers.filter(
      (watcher) =>
        this.roster.isOpen(watcher) && watcher.isOlderThan(watcher.isDormant ? dormantMs : OLDEST_SNAPSHOT_MS.idle),
    );
    for (const watcher of old.sort((a, b) => a.builtAtMs - b.builtAtMs)) {
      if (performance.now() >= deadline) return true;
      this.roster.publish(watcher);
    }
    return false;
  }

  private attendAndTurn(): Urgency {
    for (const { attention, isDormant } of this.roster.watchers) attention.check(this.loop.wake, isDormant);
    if (this.turn()) return 'working';
    const lullInMs = Math.min(...this.roster.watchers.map(({ attention }) => attention.lullInMs));
    if (lullInMs < Infinity) return lullInMs;
    return this.roster.watchers.some(({ attention }) => attention.isAlert) ? 'alert' : 'idle';
  }
}
