import { Panel } from '@/components/ui/panel';
import { Ago } from '@/components/ui/time';
import { useTestSend } from '@/lib/client/settings';
import { listAt } from '@/lib/client/settings-draft';
import type { ShownChannel } from '@/lib/contract/settings';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { reveal } from './anchors';
import { Field, FormButton, Row, useForm } from './field';

export const NOTHING_IS_SENT = 'Nothing is sent from the demo, or while the clock is frozen.';

const CHANNELS = ['alerts', 'channels'];
const TYPES: Record<ShownChannel['type'], { name: string; example: string }> = {
  hermes: { name: 'Hermes chat', example: 'telegram, or discord:#ops' },
  ntfy: { name: 'ntfy', example: 'https://ntfy.sh/your-topic' },
  slack: { name: 'Slack', example: 'https://hooks.slack.com/services/…' },
  discord: { name: 'Discord', example: 'https://discord.com/api/webhooks/…' },
  webhook: { name: 'Webhook', example: 'https://…' },
};

/** One that has not been saved has no id. */
type Channel = Omit<ShownChannel, 'id'> & { id?: string };

export function Channels(): ReactNode {
  const { shown, view, set, save, isChanged } = useForm();
  const test = useTestSend();
  const channels = listAt<Channel>(shown, CHANNELS);
  const add = (type: string): void => {
    flushSync(() => set([...CHANNELS, channels.length], { type }));
    reveal(`alerts.channels.${channels.length}`);
  };
  const sendTest = (index: number, id: string | undefined): void => {
    if (id !== undefined && !isChanged) test.mutate(id);
    else save(({ channels: saved }) => saved[index] && test.mutate(saved[index].id));
  };

  const row = ({ id, type, kinds }: Channel, index: number): ReactNode => {
    const status = view.channels.find((saved) => saved.id === id);
    const at = (key: string): (string | number)[] => [...CHANNELS, index, key];
    const of = `channel ${index + 1}`;
    const isTested = id !== undefined && test.variables === id;
    const failure = isTested && (test.error?.message ?? test.data?.error);
    return (
      <div
        key={index}
        id={`alerts.channels.${index}`}
        role="group"
        aria-label={`Channel ${index + 1}`}
        className="grid gap-2"
      >
        <h3 className="font-semibold">
          {TYPES[type].name}
          {kinds && <span className="text-muted font-normal"> · only {kinds.join(', ')}</span>}
        </h3>
        {type === 'hermes' ? (
          <Row>
            <Field path={at('to')} label="Send to" of={of} placeholder={TYPES.hermes.example} isWide />
            <Field path={at('profile')} label="Profile" of={of} unset="Hermes’s main profile" />
            <Field
              path={at('titles')}
              label="Cards’ own text"
              of={of}
              options={[
                ['', 'Default'],
                ['false', 'Leave it out'],
                ['true', 'Send it too'],
              ]}
            />
          </Row>
        ) : (
          <Row>
            <Field
              path={at('url')}
              label="Address"
              of={of}
              placeholder={TYPES[type].example}
              secret={status && `Saved, and never shown: ${status.name}`}
              isWide
            />
            {(type === 'ntfy' || type === 'webhook') && (
              <Field path={at('token')} label="Token" of={of} unset="none" secret={status?.hasToken ? 'Saved' : null} />
            )}
          </Row>
        )}
        <div className="flex flex-wrap items-center gap-2">
          {view.canSend && (
            <FormButton onClick={() => sendTest(index, id)}>
              {isChanged ? 'Save and send a test' : 'Send a test'}
            </FormButton>
          )}
          <FormButton label={`Remove ${of}`} onClick={() => set([...CHANNELS, index], '')}>
            Remove
          </FormButton>
          <p role="status" className={failure ? 'text-act font-medium' : 'text-muted'}>
            {!view.canSend ? (
              NOTHING_IS_SENT
            ) : isTested && test.isPending ? (
              'Sending…'
            ) : failure ? (
              `The test did not arrive: ${failure}`
            ) : status?.failedAt ? (
              <>
                The last message failed <Ago at={status.failedAt} />.
              </>
            ) : isTested && test.data?.ok ? (
              'The test arrived.'
            ) : status?.lastSentAt ? (
              <>
                A message last arrived <Ago at={status.lastSentAt} />.
              </>
            ) : (
              status && 'No message is known to have arrived.'
            )}
          </p>
        </div>
      </div>
    );
  };

  return (
    <Panel title="Who is told">
      <div id="alerts" className="rows">
        {channels.map(row)}
        <div id="alerts.channels" role="group" aria-label="Add a channel" className="flex flex-wrap items-center gap-2">
          <span className="font-medium">Add a channel</span>
          {Object.entries(TYPES).map(([type, { name }]) => (
            <FormButton key={type} onClick={() => add(type)}>
              {name}
            </FormButton>
          ))}
        </div>
        <Row>
          <Field path={['alerts', 'digest_at']} label="Daily digest at" placeholder="09:00" unset="no digest" />
          <Field
            path={['alerts', 'dead_man_url']}
            label="Address to ping every minute, so that someone notices if Lapsewatch stops"
            unset="none"
            secret={view.deadManHost && `Saved, and never shown: ${view.deadManHost}`}
            isWide
          />
        </Row>
      </div>
    </Panel>
  );
}
