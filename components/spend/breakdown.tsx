import { useUnfolded } from '@/lib/client/paging';
import type { OpenRuns } from '@/components/runs/runs-dialog';
import { Panel, Remark } from '@/components/ui/panel';
import { Unfold } from '@/components/ui/rows';
import type { RunFilter } from '@/lib/client/queries';
import { NONE } from '@/lib/contract/runs';
import type { SpendReport } from '@/lib/contract/spend';
import type { Window } from '@/lib/rules/spend/calendar';
import type { Slice, Worth } from '@/lib/rules/spend/group';
import { LISTED } from '@/lib/rules/spend/sums';
import { totalOf, usdText } from '@/lib/rules/spend/wording';
import { duration, percent, plural } from '@/lib/util/format';
import clsx from 'clsx';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import type { ReactNode } from 'react';

const GROUPINGS = {
  profile: 'Profile',
  model: 'Model',
  board: 'Board',
  tenant: 'Tenant',
  wave: 'Wave',
  card: 'Card',
  day: 'Day',
};
type Grouping = keyof typeof GROUPINGS;
const FIRST_ROWS = 10;

interface Row extends Slice {
  label: string;
  worth?: Worth;
  filter: RunFilter;
  window?: Window;
}

function rowsOf(report: SpendReport, by: Grouping, nameOf: (slug: string) => string): Row[] {
  if (by === 'day')
    return report.byDay.toReversed().map((day) => ({
      ...day,
      label: day.name ?? '',
      filter: {},
      window: { since: Math.max(day.since, report.since), until: Math.min(day.until, report.until) },
    }));
  if (by === 'board')
    return report.byBoard.map((slice) => ({
      ...slice,
      label: nameOf(slice.name ?? ''),
      filter: { board: slice.name },
    }));
  if (by === 'wave' || by === 'card')
    return (by === 'wave' ? report.byWave : report.byCard).map((slice) => ({
      ...slice,
      label: slice.name ?? '',
      filter: { board: slice.board, [by]: slice.id },
    }));
  const slices = { profile: report.byProfile, model: report.byModel, tenant: report.byTenant }[by];
  return slices.map((slice) => ({
    ...slice,
    label: slice.name ?? (by === 'model' ? 'not measured' : `no ${by}`),
    filter: { [by]: slice.name ?? NONE },
  }));
}

type Cell = { text: string; share?: number; sample?: number } | null;

function columnsOf(rows: Row[]): { name: string; color?: string; cell: (row: Row) => Cell }[] {
  const dearest = Math.max(...rows.map(({ usd }) => usd ?? 0)) || 1;
  const dearestCard = Math.max(...rows.map(({ worth }) => worth?.perFinishedCard?.usd ?? 0)) || 1;
  const lostCell = ({ lost, usd, tokens: used }: Row): Cell => {
    const share = usd ? (lost.usd ?? 0) / usd : used ? (lost.tokens ?? 0) / used : null;
    return share === null || lost.tokens === null ? null : { text: percent(share), share };
  };
  const columns: ReturnType<typeof columnsOf> = [
    { name: 'Spent', cell: (row) => ({ text: usdText(totalOf([row])), share: (row.usd ?? 0) / dearest }) },
    { name: 'Lost', color: 'var(--act-fill)', cell: lostCell },
    {
      name: 'Cards finished',
      cell: ({ worth }) =>
        worth?.finishedShare == null
          ? null
          : { text: percent(worth.finishedShare), share: worth.finishedShare, sample: worth.cards },
    },
    {
      name: 'Per finished card',
      cell: ({ worth }) =>
        worth?.perFinishedCard
          ? {
              text: usdText(worth.perFinishedCard),
              share: (worth.perFinishedCard.usd ?? 0) / dearestCard,
              sample: worth.perFinishedCard.measuredCards,
            }
          : null,
    },
    {
      name: 'Median time',
      cell: ({ worth }) =>
        worth?.medianSeconds == null ? null : { text: duration(worth.medianSeconds), sample: worth.finishedCards },
    },
  ];
  return columns.filter(({ cell }) => rows.some(cell));
}

function Value({ cell, name, color = 'var(--bar-good)' }: { cell: Cell; name: string; color?: string }): ReactNode {
  return (
    <td className={clsx('max-sm:border-0! max-sm:p-0! max-sm:text-left!', !cell && 'max-sm:hidden')}>
      <span className="note block sm:hidden">{name}</span>
      {cell ? cell.text : <span className="text-muted">–</span>}{' '}
      {cell?.sample && <span className="note">({plural(cell.sample, 'card')})</span>}
      {cell?.share !== undefined && (
        <div
          className="mt-0.5 h-1 rounded-full sm:ml-auto"
          style={{ width: `${100 * cell.share}%`, background: color }}
        />
      )}
    </td>
  );
}

export function Breakdown({
  report,
  open,
  nameOf,
}: {
  report: SpendReport;
  open: OpenRuns;
  nameOf: (slug: string) => string;
}): ReactNode {
  const [by, setBy] = useQueryState(
    'by',
    parseAsStringLiteral(Object.keys(GROUPINGS) as Grouping[]).withDefault('profile'),
  );
  const [showsAll, toggle] = useUnfolded('breakdown');
  const rows = rowsOf(report, by, nameOf);
  const columns = columnsOf(rows);
  const switcher = (
    <div role="group" aria-label="Group by" className="flex flex-wrap gap-1">
      {Object.entries(GROUPINGS).map(([name, text]) => (
        <button
          key={name}
          aria-pressed={name === by}
          className={clsx('button', name !== by && 'button-quiet')}
          onClick={() => setBy(name as Grouping)}
        >
          {text}
        </button>
      ))}
    </div>
  );
  return (
    <Panel title="Where it went" aside={switcher}>
      {rows.length === 0 ? (
        <Remark>There is none in this window.</Remark>
      ) : (
        <table className="figures sm:table-fixed">
          <thead className="max-sm:sr-only">
            <tr>
              <th scope="col" className="w-1/3">
                {GROUPINGS[by]}
              </th>
              {columns.map(({ name }) => (
                <th key={name} scope="col">
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, showsAll ? undefined : FIRST_ROWS).map((row, index) => (
              <tr
                key={index}
                className="max-sm:grid max-sm:grid-cols-3 max-sm:gap-x-3 max-sm:gap-y-1 max-sm:border-t max-sm:px-4 max-sm:pb-3"
              >
                <th scope="row" className="max-sm:col-span-3 max-sm:border-0! max-sm:p-0!">
                  <button
                    dir="auto"
                    className="target text-left font-medium wrap-anywhere hover:underline"
                    onClick={() => open(row.label, row.filter, row.window)}
                  >
                    {row.label}
                  </button>{' '}
                  <span className="note">{plural(row.runs, 'run')}</span>
                </th>
                {columns.map(({ name, color, cell }) => (
                  <Value key={name} name={name} color={color} cell={cell(row)} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
      {rows.length > FIRST_ROWS && <Unfold isOpen={showsAll} more={rows.length - FIRST_ROWS} onClick={toggle} />}
      {by === 'model' && rows.some(({ worth }) => worth?.perFinishedCard) && (
        <Remark>
          “Spent” is the model’s own part. “Per finished card” is the whole cost of the cards that it led, with
          subagents and retries on other models.
        </Remark>
      )}
      {(by === 'wave' || by === 'card') && rows.length === LISTED && (
        <Remark>These are the dearest {LISTED}. The CSV has every run.</Remark>
      )}
    </Panel>
  );
}
