import type { Finish } from '@/lib/hermes/board/finish';
import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import type { CardTime } from './flow';

/** What only the report needs to know of a run. */
export interface RunNotes extends Omit<Finish, 'steps'> {
  /** For a run that finished its card, where that card's past is known. */
  time: CardTime | null;
  readyAt: number | null;
  /** The allowance of model calls that it used up. */
  turnCap: number | null;
  mainCalls: number;
  neverBeat: boolean;
}

export interface ReportedRun extends LedgerRun {
  notes: RunNotes;
}
