import { problem, type RatedProblem } from '@/lib/rules/verdict/conditions';
import type { Store } from '@/lib/store/store';
import { isPresent, unique } from '@/lib/util/collections';
import { duration } from '@/lib/util/format';
import { pace, type Clock } from '@/lib/monitor/clock';

/** Another Lapsewatch command holds the store for moments. */
const NOTABLE_LOCK_MS = 3000;
const RESET_NOTICE_MS = 600_000;
const CLOCK_JUMP_MS = 30_000;
const CLOCK_JUMP_NOTICE_MS = 60_000;

/** What is wrong around the boards, and so shows on all of them: the home, the store, settings and the clock. */
export class ServerHealth {
  homeFailure: string | null = null;
  private readonly isDue: () => boolean;
  private clockOffsetMs: number;
  private storeWorkedMs: number;
  private reset = { count: 0, atMs: -Infinity };
  private clockJump: { atMs: number; seconds: number } | null = null;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
  ) {
    this.isDue = pace(clock, 1000);
    this.storeWorkedMs = clock.elapsedMs();
    this.clockOffsetMs = clock.nowMs() - clock.elapsedMs();
  }

  check(): void {
    if (!this.isDue()) return;
    this.store.checkHealth();
    if (!this.store.failure) this.storeWorkedMs = this.clock.elapsedMs();
    if (this.store.resets > this.reset.count) this.reset = { count: this.store.resets, atMs: this.clock.elapsedMs() };
    const offsetMs = this.clock.nowMs() - this.clock.elapsedMs();
    const jumpMs = offsetMs - this.clockOffsetMs;
    if (!this.clock.isFrozen && Math.abs(jumpMs) >= CLOCK_JUMP_MS) {
      this.clockJump = { atMs: this.clock.elapsedMs(), seconds: Math.round(jumpMs / 1000) };
    }
    this.clockOffsetMs = offsetMs;
  }

  problems(strayBudgets: string[], idleGuardrails: string[], hasGuardrails: boolean): RatedProblem[] {
    const {
      store: { failure, file },
      clockJump,
    } = this;
    const isBriefLock =
      failure?.code === 'store_locked' && this.clock.elapsedMs() - this.storeWorkedMs < NOTABLE_LOCK_MS;
    return [
      this.homeFailure !== null &&
        problem('home_unreadable', 'watch', 'Hermes’s folder cannot be listed', this.homeFailure),
      failure &&
        !isBriefLock &&
        problem(
          failure.code,
          // Nothing holds the limits that the lead relies on.
          hasGuardrails ? 'act' : 'watch',
          failure.brief,
          `${failure.advice} Until then boards are still watched, but spend stands still, and history, alerts, actions and guardrails wait.`,
        ),
      this.clock.elapsedMs() - this.reset.atMs < RESET_NOTICE_MS &&
        problem(
          'store_reset',
          'watch',
          'Lapsewatch’s database was deleted or emptied',
          `It has begun a new one, from what the boards still hold. For the audit and older spend, copy a backup over ${file}.`,
        ),
      strayBudgets.length > 0 &&
        problem(
          'budget_board',
          null,
          'A budget names a board that is not here',
          `Check the slug of ${unique(strayBudgets).join(', ')} under budget.boards.`,
        ),
      idleGuardrails.length > 0 &&
        problem('idle_guardrail', null, 'A guardrail can never act', `Check the settings: ${idleGuardrails.join(' ')}`),
      clockJump &&
        this.clock.elapsedMs() - clockJump.atMs < CLOCK_JUMP_NOTICE_MS &&
        problem(
          'clock_jump',
          'watch',
          'The server’s clock has just jumped',
          `It moved ${duration(Math.abs(clockJump.seconds))} ${clockJump.seconds > 0 ? 'forward' : 'back'}, and Hermes’s deadlines moved with it.`,
        ),
    ].filter(isPresent);
  }
}
