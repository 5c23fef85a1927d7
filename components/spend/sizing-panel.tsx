import { Panel, Remark, Table } from '@/components/ui/panel';
import type { SpendReport } from '@/lib/contract/spend';
import { baselineText } from '@/lib/rules/spend/wording';
import type { WaveSize } from '@/lib/rules/waves/sizing';
import { dollars, percent, plural, tokens } from '@/lib/util/format';
import type { ReactNode } from 'react';

const SIZES: Record<WaveSize['size'], { name: string; shape: string; more: string }> = {
  fact: { name: 'A fact', shape: '1 agent, 3 to 10 tool calls; needs no board', more: '' },
  comparison: { name: 'A comparison', shape: '2 to 4 subagents, 10 to 15 calls each', more: '' },
  research: { name: 'Broad research', shape: 'over 10 subagents', more: ' or more' },
};

function pastText({ jobs, tokens: median, usd }: WaveSize['past']): string {
  return median === null
    ? 'none yet'
    : `${tokens(median)} · ${usd === null ? 'unpriced' : dollars(usd)} (${plural(jobs, 'job')})`;
}

export function SizingPanel({ report: { sizing, baseline } }: { report: SpendReport }): ReactNode {
  const { sizes, usdPerMillionTokens, lostShare, classes } = sizing;
  const measured = classes.flatMap(({ multiplier, jobs, measuredMultiplier }) =>
    measuredMultiplier === null
      ? []
      : `Your ${multiplier}× class measures ${measuredMultiplier.toFixed(1)}× over ${plural(jobs, 'job')}.`,
  );
  return (
    <Panel title="Size a wave before spawning it" aside="If the work needs one shared context, give it to one agent.">
      <Table
        label="Wave sizes"
        columns={['Size', 'Multiplier', 'Tokens', 'Dollars', 'Runs lost, any size', 'Median of past waves']}
      >
        {sizes.map(({ size, multiplier, tokens: expected, usd, past }) => (
          <tr key={size}>
            <th scope="row" className="min-w-44">
              <span className="font-medium">{SIZES[size].name}</span>{' '}
              <span className="note block">{SIZES[size].shape}</span>
            </th>
            <td>
              {multiplier}×{SIZES[size].more}
            </td>
            <td>
              {SIZES[size].more && '≥ '}
              {tokens(expected)}
            </td>
            <td>{usd === null ? 'no price known' : `${SIZES[size].more && '≥ '}${dollars(usd)}`}</td>
            <td>{lostShare === null ? 'no runs' : percent(lostShare)}</td>
            <td>{pastText(past)}</td>
          </tr>
        ))}
      </Table>
      <Remark>
        {baselineText(baseline)}{' '}
        {usdPerMillionTokens !== null &&
          `The average price in this window is ${dollars(usdPerMillionTokens)} a million tokens.`}{' '}
        {measured.join(' ')} The multipliers are averages that Anthropic published.
      </Remark>
    </Panel>
  );
}
