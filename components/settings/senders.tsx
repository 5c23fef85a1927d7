import { Panel } from '@/components/ui/panel';
import { listAt } from '@/lib/client/settings-draft';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { reveal } from './anchors';
import { Field, FormButton, Row, useForm } from './field';

const SENDERS = ['chat', 'senders'];

export function Senders(): ReactNode {
  const { shown, set } = useForm();
  const senders = listAt(shown, SENDERS);
  const add = (): void => {
    flushSync(() => set([...SENDERS, senders.length], { role: 'viewer' }));
    reveal(`chat.senders.${senders.length}`);
  };
  return (
    <Panel title="Who may answer in a chat">
      <div className="rows">
        {senders.map((_, index) => {
          const of = `sender ${index + 1}`;
          return (
            <Row key={index} id={`chat.senders.${index}`}>
              <Field path={[...SENDERS, index, 'platform']} label="Platform" of={of} placeholder="telegram" />
              <Field path={[...SENDERS, index, 'id']} label="Sender id" of={of} />
              <Field path={[...SENDERS, index, 'name']} label="Name" of={of} />
              <Field
                path={[...SENDERS, index, 'role']}
                label="Role"
                of={of}
                options={[
                  ['viewer', 'Viewer: may ask'],
                  ['operator', 'Operator: may act'],
                ]}
              />
              <div className="sm:pt-6">
                <FormButton label={`Remove ${of}`} onClick={() => set([...SENDERS, index], '')}>
                  Remove
                </FormButton>
              </div>
            </Row>
          );
        })}
        <div id="chat.senders" className="flex flex-wrap items-center gap-x-3 gap-y-2">
          <FormButton onClick={add}>Add a sender</FormButton>
          <p className="text-muted">
            Only those listed are answered. Anyone who sends <code>/lapsewatch</code> is told their own sender id.
            Hermes learns the command from the gate, so restart its gateway once after installing that.
          </p>
        </div>
      </div>
    </Panel>
  );
}
