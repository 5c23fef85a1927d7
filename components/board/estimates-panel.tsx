import { Panel, Remark, Table } from '@/components/ui/panel';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { Estimate, History } from '@/lib/rules/runs/history';
import { baselineText, costText, coverageText } from '@/lib/rules/spend/wording';
import { number, tokens } from '@/lib/util/format';
import type { ReactNode } from 'react';

export function EstimatesPanel({
  history: { estimates, measured },
  snapshot,
}: {
  history: History;
  snapshot: Snapshot;
}): ReactNode {
  const rows: [string, Estimate | undefined][] = [
    ['This window', estimates.window],
    ['Lost', estimates.lost],
    ['At risk now', snapshot.estimates?.atRisk],
  ];
  return (
    <Panel title="Token estimates">
      <Table label="Token estimates" columns={['Runs', '1× chat', '4× agent', '15× multi']}>
        {rows.map(
          ([name, estimate]) =>
            estimate && (
              <tr key={name}>
                <th scope="row">
                  {name} <span className="text-muted">{number(estimate.runs)}</span>
                </th>
                <td>{tokens(estimate.x1)}</td>
                <td>{tokens(estimate.x4)}</td>
                <td>{tokens(estimate.x15)}</td>
              </tr>
            ),
        )}
      </Table>
      <Remark>
        {baselineText(estimates)} All three are relative to a chat, so a multi-agent job is 3.75 times one agent.
      </Remark>
      {measured.window.measuredRuns > 0 && (
        <Remark>
          <span className="text-ink font-medium">Measured: {costText(measured.window)}</span>,{' '}
          {coverageText(measured.window)}. Lost: {costText(measured.lost)}. Dollars are Hermes’s estimate.
        </Remark>
      )}
      {snapshot.usageProblems.length > 0 && (
        <Remark>{snapshot.usageProblems.map(({ message }) => message).join(' ')}</Remark>
      )}
    </Panel>
  );
}
