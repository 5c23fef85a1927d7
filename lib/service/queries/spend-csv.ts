import type { SpendQuery } from '@/lib/contract/inputs';
import type { Boards } from '@/lib/monitor/handle';
import { boughtNothing } from '@/lib/rules/runs/endings';
import { dayNamer } from '@/lib/rules/spend/calendar';
import { multiplierOf, type LedgerRun, type Tariff } from '@/lib/rules/spend/run-cost';
import { Tally } from '@/lib/rules/spend/tally';
import { unique } from '@/lib/util/collections';
import { stringify } from 'csv-stringify/sync';
import { Readable } from 'node:stream';
import { pagesOfRuns } from './runs';
import { spendScope } from './spend';

const COLUMNS = [
  'day',
  'board',
  'card',
  'title',
  'run',
  'profile',
  'tenant',
  'models',
  'started_at',
  'ended_at',
  'ending',
  'lost',
  'multiplier',
  'pricing',
  'tokens',
  'input_tokens',
  'output_tokens',
  'cache_read_tokens',
  'cache_write_tokens',
  'usd',
  'estimated_tokens_if_unmeasured',
  'tokens_after_end',
];

const isoTime = (at: number | null): string | null =>
  at === null ? null : new Date(at * 1000).toISOString().replace('.000', '');

const FORMAT = { columns: COLUMNS, escape_formulas: true, record_delimiter: 'windows', quoted_match: /[;\t\r\n]/ };

/** A figure that is not known is an empty cell. */
function rowOf(run: LedgerRun, day: string, tariff: Tariff): unknown[] {
  const { tokens, usd, pricing, kinds, unmeasuredEstimate } = Tally.of([run], tariff).detail;
  return [
    day,
    run.board,
    run.cardId,
    run.title,
    run.runId,
    run.profile,
    run.tenant,
    unique(run.parts?.map((part) => part.model) ?? []).join(' '),
    isoTime(run.startedAt),
    isoTime(run.endedAt),
    run.ending ?? 'running',
    boughtNothing(run) ? 'yes' : 'no',
    multiplierOf(run),
    pricing,
    tokens,
    ...Object.values(kinds).map((count) => (run.parts ? count : null)),
    usd?.toFixed(9).replace(/\.?0+$/, ''),
    run.parts ? null : unmeasuredEstimate,
    run.parts ? run.lateTokens : null,
  ];
}

/** One row for each run that had a worker, read only as fast as the client takes them. */
export async function spendCsv(
  monitor: Boards,
  query: SpendQuery,
): Promise<{ name: string; body: ReadableStream<Uint8Array> }> {
  const { ledgers, window, timeZone, now } = await spendScope(monitor, query);
  const pages = pagesOfRuns(ledgers, window, now);
  const tariff = monitor.tariff();
  const dayOf = dayNamer(timeZone);
  async function* chunks(): AsyncGenerator<Buffer> {
    yield Buffer.from(stringify([], { ...FORMAT, header: true, bom: true }));
    for await (const runs of pages) {
      const rows = runs
        .filter((run) => run.hadWorker)
        .map((run) => rowOf(run, dayOf(run.endedAt ?? now).label, tariff));
      if (rows.length > 0) yield Buffer.from(stringify(rows, FORMAT));
    }
  }
  const board = query.board?.toLowerCase().replace(/[^\w-]/g, '_') ?? 'all-boards';
  return {
    name: `lapsewatch-spend-${board}-${dayOf(window.since).label}-to-${dayOf(Math.max(window.since, window.until - 1)).label}.csv`,
    body: Readable.toWeb(Readable.from(chunks(), { objectMode: false })) as ReadableStream<Uint8Array>,
  };
}
