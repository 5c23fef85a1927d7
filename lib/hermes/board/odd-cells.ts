import { integer, LATEST_SECONDS, text } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import { cut } from '@/lib/util/format';

const HUGE_TITLE = 1000;
const EVENTS_SEEN_AGAIN = 5000;

type Test = (column: string) => string;
const isOddTime: Test = (c) => `(${c} IS NOT NULL AND ${c} NOT BETWEEN 0 AND ${LATEST_SECONDS})`;
const isOddNumber: Test = (c) => `typeof(${c}) IN ('text', 'blob')`;
const isBlob: Test = (c) => `typeof(${c}) = 'blob'`;
const isOddText: Test = (c) => `(typeof(${c}) = 'blob' OR lw_is_garbled(substr(${c}, 1, ${HUGE_TITLE})))`;
const isOddTitle: Test = (c) => `(${isOddText(c)} OR length(${c}) > ${HUGE_TITLE})`;
const isOddJson: Test = (c) => `(${c} IS NOT NULL AND (typeof(${c}) = 'blob' OR NOT json_valid(${c}, 2)))`;

const TABLES: { table: string; batch: number; card: string; tests: Record<string, Test> }[] = [
  {
    table: 'tasks',
    batch: 250,
    card: 'id',
    tests: {
      title: isOddTitle,
      body: isOddText,
      assignee: isBlob,
      tenant: isBlob,
      status: isBlob,
      claim_lock: isBlob,
      last_failure_error: isBlob,
      priority: isOddNumber,
      worker_pid: isOddNumber,
      max_runtime_seconds: isOddNumber,
      consecutive_failures: isOddNumber,
      max_retries: isOddNumber,
      current_run_id: isOddNumber,
      created_at: isOddTime,
      started_at: isOddTime,
      completed_at: isOddTime,
      claim_expires: isOddTime,
      last_heartbeat_at: isOddTime,
    },
  },
  {
    table: 'task_runs',
    batch: 500,
    card: 'task_id',
    tests: {
      started_at: isOddTime,
      ended_at: isOddTime,
      last_heartbeat_at: isOddTime,
      metadata: isOddJson,
      profile: isBlob,
      outcome: isBlob,
      summary: isBlob,
      error: isBlob,
    },
  },
  {
    table: 'task_events',
    batch: 2500,
    card: 'task_id',
    tests: { created_at: isOddTime, payload: isOddJson, kind: isBlob },
  },
  {
    table: 'task_comments',
    batch: 500,
    card: 'task_id',
    tests: { created_at: isOddTime, author: isBlob, body: isBlob },
  },
];

export interface OddCells {
  count: number;
  examples: { cardId: string; column: string }[];
}

/** One pass over the board, counting cells that Hermes would not have written. Each step reads one small batch. */
export class OddCellSurvey {
  readonly found: OddCells = { count: 0, examples: [] };
  steps = 0;
  private tableIndex = 0;
  private after = 0;
  private hasOddEvent = false;
  private cleanEventsUpTo: number;

  /** Events are most of a board and Hermes never edits one, so old ones that an earlier pass found clean are skipped. */
  constructor(earlier?: OddCellSurvey) {
    this.cleanEventsUpTo = earlier?.cleanEventsUpTo ?? 0;
  }

  get isDone(): boolean {
    return this.tableIndex >= TABLES.length;
  }

  step(board: Connection): void {
    const plan = TABLES[this.tableIndex];
    if (!plan) return;
    this.steps += 1;
    const { table, batch, card } = plan;
    const tests = Object.entries(plan.tests);
    const isEvents = table === 'task_events';
    if (isEvents && this.after === 0) this.after = Math.max(0, this.cleanEventsUpTo - EVENTS_SEEN_AGAIN);
    const endSql = `SELECT rowid FROM {${table}} WHERE rowid > ? ORDER BY rowid LIMIT 1 OFFSET ${batch - 1}`;
    const end = integer(board.value(endSql, this.after));
    const rows = withGarbleTest(board).all(
      `SELECT ${card} AS card, ${tests.map(([column, test]) => `${test(`x.${column}`)} AS ${column}`).join(', ')}
       FROM {${table}} x WHERE x.rowid > ? AND x.rowid <= ?
       AND (${tests.map(([column, test]) => test(`x.${column}`)).join(' OR ')})`,
      this.after,
      end ?? Number.MAX_SAFE_INTEGER,
    );
    for (const row of rows) {
      for (const [column] of tests.filter(([name]) => row[name])) {
        this.found.count += 1;
        if (this.found.count <= 3)
          this.found.examples.push({ cardId: cut(text(row.card) ?? '', 64), column: `${table}.${column}` });
      }
    }
    if (isEvents && !this.hasOddEvent) {
      this.cleanEventsUpTo = this.after;
      this.hasOddEvent = rows.length > 0;
    }
    this.after = end ?? 0;
    if (end === null) this.tableIndex += 1;
  }
}

const prepared = new WeakSet<Connection>();

function withGarbleTest(board: Connection): Connection {
  if (!prepared.has(board)) {
    // The driver decodes invalid UTF-8 as U+FFFD.
    board.db.function('lw_is_garbled', (cell: unknown) => Number(typeof cell === 'string' && cell.includes('\uFFFD')));
    prepared.add(board);
  }
  return board;
}
