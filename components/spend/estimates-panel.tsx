import { Panel, Remark, Table } from '@/components/ui/panel';
import { reveal } from '@/lib/client/place';
import type { Estimate, History } from '@/lib/rules/runs/history';
import type { Spend } from '@/lib/rules/spend/run-cost';
import { baselineText } from '@/lib/rules/spend/wording';
import { number, plural, tokens } from '@/lib/util/format';
import { useQueryState } from 'nuqs';
import type { ReactNode } from 'react';

interface EstimatesProps extends Pick<History, 'estimates' | 'measured'> {
  atRisk?: Estimate;
  children?: ReactNode;
}

function Measured({ spend, estimate }: { spend: Spend; estimate: Estimate }): ReactNode {
  // A run that made no model call is measured, but is in no estimate.
  const runs = spend.measuredRuns - (spend.runs - estimate.runs);
  if (spend.tokens === null || runs <= 0)
    return <span className="text-muted">{estimate.runs ? 'unknown' : 'none'}</span>;
  const multiple = spend.tokens / runs / (estimate.x1 / estimate.runs);
  return (
    <>
      <b className="font-semibold">{tokens(spend.tokens)}</b>
      <p className="note">{multiple < 10 ? multiple.toFixed(1) : number(Math.round(multiple))}× a chat</p>
      {runs < estimate.runs && <p className="note">in {plural(runs, 'run')}</p>}
    </>
  );
}

/** What the multipliers make of some runs, beside what Hermes measured of them. */
export default function EstimatesPanel({ estimates, measured, atRisk, children }: EstimatesProps): ReactNode {
  const [shown] = useQueryState('show');
  const rows: [string, Estimate | undefined, Spend?][] = [
    ['This window', estimates.window, measured.window],
    ['Bought nothing', estimates.lost, measured.lost],
    ['At risk now', atRisk],
  ];
  return (
    <div ref={shown === 'estimates' ? reveal : undefined} className="min-w-0">
      <Panel title="Token estimates">
        <Table label="Token estimates" columns={['Runs', 'Measured', '1× chat', '4× agent', '15× multi']}>
          {rows.map(
            ([name, estimate, spend]) =>
              estimate && (
                <tr key={name}>
                  <th scope="row">
                    {name} <span className="text-muted">{number(estimate.runs)}</span>
                  </th>
                  <td>{spend && <Measured spend={spend} estimate={estimate} />}</td>
                  <td>{tokens(estimate.x1)}</td>
                  <td>{tokens(estimate.x4)}</td>
                  <td>{tokens(estimate.x15)}</td>
                </tr>
              ),
          )}
        </Table>
        <Remark>
          {baselineText(estimates)} An estimate is the number of runs times one chat: once if each were a chat, 4 times
          if one agent, 15 times if a multi-agent job. Runs that made no model call are left out.
        </Remark>
        {children}
      </Panel>
    </div>
  );
}
