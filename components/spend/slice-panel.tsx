import { Panel, Remark, Table } from '@/components/ui/panel';
import type { Slice } from '@/lib/rules/spend/breakdown';
import { usdText } from '@/lib/rules/spend/wording';
import type { ReactNode } from 'react';
import { SPEND_COLUMNS, SpendCells } from './spend-cells';

export function SlicePanel({ by, slices, unnamed }: { by: string; slices: Slice[]; unnamed: string }): ReactNode {
  const title = `By ${by.toLowerCase()}`;
  return (
    <Panel title={title}>
      {slices.length === 0 ? (
        <Remark>No runs.</Remark>
      ) : (
        <Table label={title} columns={[by, ...SPEND_COLUMNS, 'Lost']}>
          {slices.map((slice) => (
            <tr key={JSON.stringify(slice.name)}>
              <th scope="row" className="min-w-24 wrap-anywhere">
                {slice.name ?? <span className="text-muted">{unnamed}</span>}
              </th>
              <SpendCells spend={slice} />
              <td>{slice.lost.runs ? usdText(slice.lost) : 'none'}</td>
            </tr>
          ))}
        </Table>
      )}
    </Panel>
  );
}
