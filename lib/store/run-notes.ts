// The columns of a run that only the report reads.
import type { HistoryRun } from '@/lib/hermes/board/history';
import { readySince, splitTime, type CardTime } from '@/lib/rules/report/flow';
import type { ReportedRun } from '@/lib/rules/report/reported-run';
import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import type { Store } from './store';

type PackedNotes = [
  key: number,
  result: string | null,
  risk: string | null,
  quotesError: number,
  time: CardTime | null,
  readyAt: number | null,
  turnCap: number | null,
  mainCalls: number,
  neverBeat: number | null,
];

/** Only inside a write. A second reading, after Hermes's gc, takes away no times. */
export function saveNotes(store: Store, board: number, run: HistoryRun): void {
  const { finish, turnCap, cardId, id, startedAt, endedAt } = run;
  if (endedAt === null || (!finish && turnCap === null)) return;
  const steps = finish?.steps ?? [];
  const time = splitTime(steps, endedAt);
  store.run(
    `UPDATE runs SET result = @result, open_risk = @risk, quotes_error = @quotesError, turn_cap = @turnCap,
       card_time = coalesce(@time, card_time), ready_at = coalesce(@readyAt, ready_at)
     WHERE board_id = @board AND card_id = @cardId AND run_id = @id AND started_at = @startedAt`,
    {
      ...{ board, cardId, id, startedAt, turnCap },
      result: finish?.result ?? null,
      risk: finish?.risk ?? null,
      quotesError: Number(finish?.quotesError ?? false),
      time: time && JSON.stringify(time),
      readyAt: readySince(steps),
    },
  );
}

export function withNotes(store: Store, runs: LedgerRun[]): ReportedRun[] {
  const row = store.get<{ notes: string }>(
    `SELECT json_group_array(json_array(r.id, result, open_risk, quotes_error, json(card_time), ready_at, turn_cap,
       main_calls, evidence ->> 'neverBeat')) AS notes FROM json_each(?) k CROSS JOIN runs r ON r.id = k.value`,
    JSON.stringify(runs.map(({ key }) => key)),
  );
  const byKey = new Map((JSON.parse(row?.notes ?? '[]') as PackedNotes[]).map((notes) => [notes[0], notes]));
  return runs.map((run) => {
    const [, result = null, risk = null, quotesError, time = null, readyAt = null, turnCap = null, calls, neverBeat] =
      byKey.get(run.key) ?? [];
    const flags = { quotesError: quotesError === 1, neverBeat: neverBeat === 1 };
    return Object.assign(run, { notes: { result, risk, time, readyAt, turnCap, mainCalls: calls ?? 0, ...flags } });
  });
}
