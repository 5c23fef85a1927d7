import type { LedgerRun } from '@/lib/rules/spend/run-cost';

/** Late releases end a closed run's worker themselves, at the first tick after two minutes. */
export const OUTLIVES_AFTER_SECONDS = 240;
/** A foreground command may take ten minutes, and writes nothing meanwhile. */
export const LEFTOVER_QUIET_SECONDS = 660;

/** A worker that has outlived its run. */
export interface Leftover {
  run: LedgerRun;
  /** Its process is proved to be there. Otherwise only its session shows it. */
  isProcessSeen: boolean;
}
