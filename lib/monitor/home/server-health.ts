import { gateInstalls, type GateInstall } from '@/lib/hermes/host/gate-installs';
import type { Home } from '@/lib/hermes/host/home';
import { problem, type RatedProblem } from '@/lib/rules/verdict/conditions';
import type { Store } from '@/lib/store/store';
import { isPresent, unique } from '@/lib/util/collections';
import { duration } from '@/lib/util/format';
import { cached, pace, type Clock } from '@/lib/monitor/clock';

/** Another Lapsewatch command holds the store for moments. */
const NOTABLE_LOCK_MS = 3000;
const RESET_NOTICE_MS = 600_000;
const CLOCK_JUMP_MS = 30_000;
const CLOCK_JUMP_NOTICE_MS = 60_000;
const GATE_CHECK_MS = 5000;

/** Null where the gate is in order, and where nobody has chosen to install it. */
export function gateProblem(installs: GateInstall[]): RatedProblem | null {
  const named = (wanted: GateInstall['state']): string =>
    installs.flatMap(({ profile, state }) => (state === wanted ? profile : [])).join(', ');
  const [missing, outdated] = [named('missing'), named('outdated')];
  if (installs.every(({ state }) => state === 'missing') || !(missing || outdated)) return null;
  const more = [
    missing && `Workers of ${missing} cannot be made to wait.`,
    outdated && `The copy in ${outdated} is not this version’s.`,
    'Run: lapsewatch plugin install',
  ];
  const [code, brief] = missing
    ? ['gate_missing', 'A profile has no gate']
    : ['gate_outdated', 'The gate is out of date'];
  return problem(code, null, brief, more.filter(Boolean).join(' '));
}

/** What is wrong around the boards, and so shows on all of them: the home, the store, settings, the gate and the clock. */
export class ServerHealth {
  homeFailure: string | null = null;
  private readonly isDue: () => boolean;
  private readonly gate: () => RatedProblem | null;
  private clockOffsetMs: number;
  private storeWorkedMs: number;
  private reset = { count: 0, atMs: -Infinity };
  private clockJump: { atMs: number; seconds: number } | null = null;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    home: Home,
  ) {
    this.gate = cached(
      clock,
      GATE_CHECK_MS,
      () => [],
      () => {
        try {
          return gateProblem(gateInstalls(home));
        } catch (error) {
          // A home that cannot be listed is a problem of its own.
          if ((error as NodeJS.ErrnoException).syscall) return null;
          throw error;
        }
      },
    );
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
      this.gate(),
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
