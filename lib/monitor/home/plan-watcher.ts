import type { PlanAsker } from '@/lib/hermes/host/plan-usage';
import { log } from '@/lib/log/log';
import type { Boards } from '@/lib/monitor/handle';
import { limitsFor } from '@/lib/rules/runs/guardrails';
import { judgePlan, PLAN_ASK_SECONDS, type KnownPlan, type PlanStatus } from '@/lib/rules/spend/plans';
import type { RatedProblem } from '@/lib/rules/verdict/conditions';
import { unique } from '@/lib/util/collections';
import { messageOf } from '@/lib/util/format';
import type { ModelUse } from './recent-use';

/** Follows the subscriptions that profiles work on. Nothing is asked unless `guardrails.plan_percent` is set. */
export class PlanWatcher {
  private readonly known = new Map<string, KnownPlan>();
  private readonly askedMs = new Map<string, number>();
  private isAsking = false;

  constructor(
    private readonly monitor: Boards,
    private readonly uses: () => ModelUse[],
  ) {}

  statuses(): PlanStatus[] {
    const { policy, now } = this.monitor;
    const { guardrails } = policy;
    return this.profiles().map((profile) => {
      const facts = {
        profile,
        known: this.known.get(profile),
        models: this.uses().flatMap((use) => (use.profile === profile ? use.model : [])),
        percent: guardrails.planPercent ?? 100,
        pauses: limitsFor(guardrails, profile).pauses?.includes('plan') ?? false,
        allowances: this.monitor.allowances(),
      };
      return judgePlan(facts, now);
    });
  }

  /** A plan that should pause and cannot be read is worth a look. */
  problems(): RatedProblem[] {
    const failed = this.statuses().filter(({ profile, failure }) => failure && this.known.has(profile));
    if (failed.length === 0) return [];
    return [
      {
        code: 'plan_unreadable',
        severity: failed.some(({ pauses }) => pauses) ? 'watch' : null,
        brief: 'A plan’s use cannot be read',
        message: failed.map(({ profile, failure }) => `The plan of ${profile} is not known: ${failure}.`).join(' '),
      },
    ];
  }

  /** Asks about each profile that is due, one at a time. Asking may refresh a login, so a read-only server does not. */
  async ask(asker: PlanAsker): Promise<void> {
    const { monitor } = this;
    if (this.isAsking || monitor.policy.isReadOnly) return;
    this.isAsking = true;
    try {
      for (const profile of this.profiles()) {
        if (monitor.clock.elapsedMs() - (this.askedMs.get(profile) ?? -Infinity) < PLAN_ASK_SECONDS * 1000) continue;
        this.askedMs.set(profile, monitor.clock.elapsedMs());
        const reading = await asker(profile).catch((error: unknown) => ({
          failure: 'hermes could not be run',
          said: messageOf(error),
        }));
        if ('failure' in reading) log.warn({ profile, ...reading }, 'A plan’s use cannot be read');
        this.known.set(profile, { at: monitor.now, reading });
      }
    } finally {
      this.isAsking = false;
    }
  }

  /** Hermes does not mark every subscription's usage as included, so a profile whose own list names `plan` is asked too. */
  private profiles(): string[] {
    const { policy, config } = this.monitor;
    if (policy.guardrails.planPercent === undefined) return [];
    return unique([
      ...this.uses().flatMap(({ profile, isInPlan }) => (isInPlan && profile) || []),
      ...[...policy.guardrails.profiles].flatMap(([name, { pauses }]) => (pauses?.includes('plan') ? name : [])),
      ...this.monitor.pauses().flatMap(({ profile, guardrail }) => (guardrail === 'plan' && profile) || []),
    ])
      .filter((profile) => config.profiles?.includes(profile) ?? true)
      .sort();
  }
}
