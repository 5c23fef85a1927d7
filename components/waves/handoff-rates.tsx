import { HANDOFF_QUESTIONS } from '@/components/card/handoff-panel';
import { Panel, Table } from '@/components/ui/panel';
import type { HandoffRate } from '@/lib/rules/spend/breakdown';
import { number, percent } from '@/lib/util/format';
import type { ReactNode } from 'react';

export function HandoffRates({ rates }: { rates: HandoffRate[] }): ReactNode {
  if (rates.length === 0) return null;
  return (
    <Panel title="What handoffs answer" aside="Hermes does not require these, so a low share is no fault">
      <Table
        label="Handoffs by profile"
        columns={['Profile', 'Finished', ...HANDOFF_QUESTIONS.map(([, question]) => question)]}
      >
        {rates.map(({ profile, cards, answered }) => (
          <tr key={profile}>
            <th scope="row">{profile ?? 'no profile'}</th>
            <td>{number(cards)}</td>
            {HANDOFF_QUESTIONS.map(([key]) => (
              <td key={key}>{percent(answered[key] / cards)}</td>
            ))}
          </tr>
        ))}
      </Table>
    </Panel>
  );
}
