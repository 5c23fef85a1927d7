import type { SpendQuery } from '@/lib/contract/inputs';
import type { Boards } from '@/lib/monitor/handle';
import { boughtNothing } from '@/lib/rules/runs/endings';
import { bookedAt } from '@/lib/rules/spend/breakdown';
import { dayNamer } from '@/lib/rules/spend/calendar';
import { multiplierOf, Tally } from '@/lib/rules/spend/run-cost';
import { unique } from '@/lib/util/collections';
import { stringify } from 'csv-stringify/sync';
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
];

const isoTime = (at: number | null): string | null =>
  at === null ? null : new Date(at * 1000).toISOString().replace('.000', '');

/** One row for each run that had a worker. A figure that is not known is an empty cell. */
export async function spendCsv(monitor: Boards, query: SpendQuery): Promise<string> {
  const { runs, window, timeZone } = await spendScope(monitor, query);
  const dayOf = dayNamer(timeZone);
  const rows = runs
    .filter((run) => run.hadWorker)
    .map((run) => {
      const { tokens, usd, pricing, kinds, unmeasuredEstimate } = Tally.of([run], monitor.tariff()).detail;
      const byKind = [kinds.input, kinds.output, kinds.cacheRead, kinds.cacheWrite].map((count) =>
        run.parts ? count : null,
      );
      return [
        dayOf(bookedAt(run, window, monitor.now)).label,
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
        ...byKind,
        usd?.toFixed(9).replace(/\.?0+$/, ''),
        run.parts ? null : unmeasuredEstimate,
      ];
    });
  return stringify(rows, {
    header: true,
    columns: COLUMNS,
    bom: true,
    escape_formulas: true,
    record_delimiter: 'windows',
    quoted_match: /[;\t\r\n]/,
  });
}
