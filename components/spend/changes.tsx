import type { OpenRuns } from '@/components/runs/runs-dialog';
import { Panel, Remark } from '@/components/ui/panel';
import { shortDate } from '@/lib/client/dates';
import type { SpendReport } from '@/lib/contract/spend';
import type { ReactNode } from 'react';
import { signed } from './headline';

export function Changes({ report, open }: { report: SpendReport; open: OpenRuns }): ReactNode {
  const { changes, previous, usd, historyFrom } = report;
  return (
    <Panel title="What changed" aside={`Against ${shortDate(previous.since)} to ${shortDate(previous.until)}`}>
      {changes.length === 0 && (
        <Remark>
          {usd === null || previous.usd === null
            ? 'One of the two periods has no price to compare.'
            : 'Both periods cost the same.'}
        </Remark>
      )}
      <ul className="rows">
        {changes.map(({ kind, text, usd: amount, runs: { period, ...filter } }) => (
          <li key={kind}>
            <button
              className="target flex w-full items-baseline gap-3 text-left hover:underline"
              onClick={() => open(text, filter, period === 'previous' ? previous : report)}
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
          {previous.runs ? 'not whole' : 'empty'}. A shorter window compares like with like.
        </Remark>
      )}
    </Panel>
  );
}
