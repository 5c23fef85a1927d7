import { Panel } from '@/components/ui/panel';
import { timeZone } from '@/lib/client/queries';
import type { ReactNode } from 'react';
import { Field, Fold, useForm } from './field';

const ZONES = Intl.supportedValuesOf('timeZone');

/** The thresholds come from the schema, so a new one needs nothing here. */
export function Thresholds(): ReactNode {
  const thresholds = Object.entries(useForm().view.keys).filter(([key]) => key.startsWith('thresholds.'));
  return (
    <Panel title="Time zone and thresholds">
      <div className="rows">
        <div className="max-w-96">
          <Field
            path={['time_zone']}
            label="Time zone, for budgets and the digest"
            unset="the server’s"
            placeholder={timeZone()}
            suggestions={ZONES}
            isWide
          />
        </div>
        <Fold title="Thresholds">
          <div id="thresholds" className="grid gap-x-6 gap-y-3 md:grid-cols-2">
            {thresholds.map(([key, { description, unit }]) => (
              <Field
                key={key}
                path={key.split('.')}
                label={`${description.replace(/\.$/, '').replaceAll('`', '')}${unit ? ` (${unit})` : ''}`}
                isWide
              />
            ))}
          </div>
        </Fold>
      </div>
    </Panel>
  );
}
