import type { OpenRuns } from '@/components/runs/runs-dialog';
import { Panel, Remark } from '@/components/ui/panel';
import { clockTime, dateAndTime, shortDate } from '@/lib/client/dates';
import type { SpendReport } from '@/lib/contract/spend';
import type { Window } from '@/lib/rules/spend/calendar';
import type { ReactNode } from 'react';
import { signed } from './headline';

/** A window ends before `until`, so its last day is that of the second before. */
function spanText({ since, until }: Window): string {
  const [first, last] = [shortDate(since), shortDate(until - 1)];
  const days = first === last && until - since < 2 * 86400 ? first : `${first} to ${last}`;
  const [from, to] = [clockTime(since), clockTime(until)];
  if (to === '00:00' && from === to) return days;
  return from === '00:00' ? `${days}, until ${to}` : `${dateAndTime(since)} to ${dateAndTime(until)}`;
}

export function Changes({ report, open }: { report: SpendReport; open: OpenRuns }): ReactNode {
  const { changes, compared, historyFrom } = report;
  return (
    <Panel title="What changed" aside={`Against ${spanText(compared)}`}>
      {changes.length === 0 && (
        <Remark>
          {compared.obstacle ? `These periods cannot be compared. ${compared.obstacle}` : 'Both periods cost the same.'}
        </Remark>
      )}
      <ul className="rows">
        {changes.map(({ text, usd: amount, runs: { period, ...filter } }) => (
          <li key={text}>
            <button
              className="target flex w-full items-baseline gap-3 text-left hover:underline"
              onClick={() =>
                period === 'previous'
                  ? open(text, filter, compared, { name: 'In this period', since: report.since, until: report.until })
                  : open(text, filter, report, {
                      name: 'In the period before',
                      since: compared.since,
                      until: compared.until,
                    })
              }
            >
              <b className="min-w-20 shrink-0 text-base font-semibold tabular-nums">{signed(amount)}</b>{' '}
              <span className="min-w-0 wrap-anywhere">{text}</span>
            </button>
          </li>
        ))}
      </ul>
      {historyFrom !== null && (
        <Remark>
          The first run on record is from {shortDate(historyFrom)}, so the period before is{' '}
          {compared.runs ? 'not whole' : 'empty'}. A shorter window compares like with like.
        </Remark>
      )}
    </Panel>
  );
}
