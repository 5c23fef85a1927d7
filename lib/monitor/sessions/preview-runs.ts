import type { HistoryRun } from '@/lib/hermes/board/history';
import type { LedgerRun, LinkDetails } from '@/lib/rules/spend/run-cost';
import type { UsageMeter } from './usage-meter';

const NEVER_MEASURED = {
  sessionId: null,
  method: null,
  tokens: null,
  mainCalls: 0,
  isAmbiguous: 0,
  lateTokens: 0,
  activeAt: null,
  diedAtStart: 0,
} as const;

type LinkedRun = LedgerRun & LinkDetails;

/** One card's runs, oldest first: those that the ledger has kept, and those on the board as it will come to hold them. */
export function previewRuns(board: string, kept: LinkedRun[], onBoard: HistoryRun[], meter: UsageMeter): LinkedRun[] {
  const identity = (runId: number, startedAt: number): string => `${runId} ${startedAt}`;
  const runs = new Map(kept.map((run) => [identity(run.runId, run.startedAt), run]));
  for (const [index, run] of onBoard.entries()) {
    const known = runs.get(identity(run.id, run.startedAt));
    if (known?.parts) continue;
    const named = { ...run, key: known?.key ?? -1, runId: run.id };
    const nextStartedAt = onBoard.slice(index + 1).find((next) => next.hadWorker)?.startedAt ?? null;
    const clues = { ...named, ...NEVER_MEASURED, profile: run.profile ?? '', nextStartedAt };
    const { link, usage, lateTokens = 0 } = (run.hadWorker ? meter.peek(clues) : null) ?? {};
    runs.set(identity(run.id, run.startedAt), {
      ...named,
      board,
      isRetry: index > 0,
      isRepeat: false,
      answered: run.handoff?.answered ?? null,
      wave: known?.wave ?? null,
      lateTokens,
      parts: usage?.parts ?? null,
      subagents: usage?.subagents ?? 0,
      mainCalls: usage?.mainCalls ?? 0,
      hasUncountedReasoning: usage?.hasUncountedReasoning ?? false,
      method: link?.method ?? null,
      isAmbiguous: link?.isAmbiguous ?? false,
    });
  }
  return [...runs.values()].sort((a, b) => a.runId - b.runId);
}
