import { distinctChannels, type Channel } from '@/lib/alerts/alert';
import type { AlertOptions } from '@/lib/alerts/start';
import type { AccessOptions } from '@/lib/api/request-checks';
import { expandPath, type Environment } from '@/lib/hermes/host/home';
import type { LogLevel } from '@/lib/log/log';
import { DEFAULT_POLICY, type Policy } from './policy';
import type { BudgetLimit } from '@/lib/rules/spend/budget';
import envPaths from 'env-paths';
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readSettingsFile } from './file';
import { DEFAULT_HOST, DEFAULT_PORT, type SettingsFile } from './schema';
import type { Limits, Guardrails } from '@/lib/rules/runs/limits';

export interface Flags {
  home?: string;
  db?: string;
  host?: string;
  port?: number;
  dataDir?: string;
  config?: string;
  readOnly?: boolean;
  demo?: boolean;
  now?: number;
  logLevel?: LogLevel;
}

/** Flags over the settings file over defaults. */
export interface Options extends Pick<Flags, 'home' | 'db' | 'demo' | 'now' | 'logLevel'> {
  flags: Flags;
  settingsFile: string | null;
  hermesCommand: string | null;
  port: number;
  dataDir: string;
  access: AccessOptions;
  policy: Policy;
  alerts: AlertOptions;
}

function budgetsFrom({ budget = {} }: SettingsFile): BudgetLimit[] {
  const scopes = [[null, budget] as const, ...Object.entries(budget.boards ?? {})];
  const setBy = (
    key: 'usd' | 'tokens' | 'day_usd',
    kind: Pick<BudgetLimit, 'unit' | 'period'>,
    [board, limits]: (typeof scopes)[number],
  ): BudgetLimit[] => {
    const limit = limits[key];
    return limit === undefined ? [] : [{ board: board?.toLowerCase() ?? null, ...kind, limit }];
  };
  return [
    ...scopes.flatMap((scope) => (['usd', 'tokens'] as const).flatMap((unit) => setBy(unit, { unit }, scope))),
    ...scopes.flatMap((scope) => setBy('day_usd', { unit: 'usd', period: 'day' }, scope)),
  ];
}

function guardrailsFrom({ guardrails = {} }: SettingsFile): Guardrails {
  const limits = ({ run_usd, card_usd, hold, pause, keep }: typeof guardrails): Limits => ({
    runUsd: run_usd,
    cardUsd: card_usd,
    holds: hold,
    pauses: pause,
    keeps: keep,
  });
  const profiles = Object.entries(guardrails.profiles ?? {}).map(
    ([name, own]) => [name.toLowerCase(), limits(own)] as const,
  );
  return {
    ...limits(guardrails),
    waveUsd: guardrails.wave_usd,
    planPercent: guardrails.plan_percent,
    profiles: new Map(profiles),
  };
}

export function policyFrom(file: SettingsFile, flags: Flags): Policy {
  const { thresholds = {}, dispatcher = {} } = file;
  const usual = DEFAULT_POLICY.thresholds;
  return {
    thresholds: {
      quietSeconds: thresholds.quiet_seconds ?? usual.quietSeconds,
      atRiskSeconds: thresholds.at_risk_seconds ?? usual.atRiskSeconds,
      rateLimitSeconds: thresholds.rate_limit_seconds ?? usual.rateLimitSeconds,
      aboveNormFactor: thresholds.runaway_factor ?? usual.aboveNormFactor,
      frozenSeconds: thresholds.frozen_seconds ?? usual.frozenSeconds,
      waitSeconds: thresholds.wait_seconds ?? usual.waitSeconds,
      longWaitSeconds: thresholds.long_wait_seconds ?? usual.longWaitSeconds,
      hungModelSeconds: thresholds.hung_model_seconds ?? usual.hungModelSeconds,
      loopLaps: thresholds.loop_laps ?? usual.loopLaps,
      loopReplies: thresholds.loop_replies ?? usual.loopReplies,
      loopRepeats: thresholds.loop_repeats ?? usual.loopRepeats,
      sureLoopRepeats: thresholds.sure_loop_repeats ?? usual.sureLoopRepeats,
      sameFailureEdits: thresholds.same_failure_edits ?? usual.sameFailureEdits,
    },
    overrides: {
      intervalSeconds: dispatcher.interval_seconds,
      staleTimeoutSeconds: dispatcher.stale_timeout_seconds,
      leaseSeconds: dispatcher.lease_seconds,
      cooldownSeconds: dispatcher.cooldown_seconds,
      crashGraceSeconds: dispatcher.crash_grace_seconds,
      failureLimit: dispatcher.failure_limit,
      maxSpawn: dispatcher.max_spawn,
      maxInProgress: dispatcher.max_in_progress,
      maxPerProfile: dispatcher.max_in_progress_per_profile,
    },
    chatTokens: file.chat_tokens ?? DEFAULT_POLICY.chatTokens,
    prices: new Map(
      Object.entries(file.prices ?? {}).map(([model, { input, output, cache_read, cache_write, override }]) => [
        model,
        {
          input,
          output,
          cacheRead: cache_read ?? input,
          cacheWrite: cache_write ?? input,
          ...(override && { overrides: true }),
        },
      ]),
    ),
    budgets: budgetsFrom(file),
    timeZone: file.time_zone ?? DEFAULT_POLICY.timeZone,
    guardrails: guardrailsFrom(file),
    chatSenders: file.chat?.senders ?? [],
    showsPreviews: file.previews ?? true,
    isReadOnly: flags.readOnly ?? file.read_only ?? false,
  };
}

export function alertsFrom(file: SettingsFile): AlertOptions {
  return {
    // The schema has checked that each has the keys of its type.
    channels: distinctChannels((file.alerts?.channels ?? []) as Channel[]),
    deadManUrl: file.alerts?.dead_man_url ?? null,
    digestAt: file.alerts?.digest_at?.split(':').reduce((minutes, part) => minutes * 60 + Number(part), 0) ?? null,
  };
}

const folders = envPaths('lapsewatch', { suffix: '' });
export const usualSettingsFile = (): string => join(folders.config, 'config.yaml');

export function resolveOptions(flags: Flags, env: Environment): Options {
  const usualFile = usualSettingsFile();
  const named = flags.config ?? (env.LAPSEWATCH_CONFIG || undefined);
  const settingsFile = named ? expandPath(named) : existsSync(usualFile) ? usualFile : null;
  const file = settingsFile ? readSettingsFile(settingsFile) : {};
  const besideFile = (path: string | undefined): string | undefined =>
    path && (path.startsWith('~') ? expandPath(path) : resolve(dirname(settingsFile ?? ''), path));
  return {
    flags,
    settingsFile,
    home: flags.home ?? besideFile(file.home),
    // A home named by a flag should not be narrowed to the file's one board.
    db: flags.db ?? (flags.home ? undefined : besideFile(file.db)),
    hermesCommand: (file.hermes_command?.includes('/') ? besideFile(file.hermes_command) : file.hermes_command) ?? null,
    demo: flags.demo,
    now: flags.now,
    logLevel: flags.logLevel ?? file.log_level,
    port: flags.port ?? file.port ?? DEFAULT_PORT,
    dataDir: expandPath(flags.dataDir ?? besideFile(file.data_dir) ?? folders.data),
    access: {
      host: flags.host ?? file.host ?? DEFAULT_HOST,
      publicUrl: file.public_url ? new URL(file.public_url).origin : null,
      frameAncestors: file.frame_ancestors?.map((url) => new URL(url).origin) ?? [],
    },
    policy: policyFrom(file, flags),
    alerts: alertsFrom(file),
  };
}
