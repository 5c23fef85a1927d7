import { Badge, Tag } from '@/components/ui/badge';
import { Panel, Remark, Table } from '@/components/ui/panel';
import { VERDICT_LOOKS } from '@/components/ui/states';
import { Ago } from '@/components/ui/time';
import { dateAndTime } from '@/lib/client/dates';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { DispatcherState, DispatcherStatus } from '@/lib/rules/dispatch/dispatcher-state';
import type { SettingName, SettingSource } from '@/lib/rules/dispatch/settings';
import { recordText } from '@/lib/rules/self-check/findings';
import { number, plural } from '@/lib/util/format';
import type { ReactNode } from 'react';

const STATES: Record<DispatcherStatus, string> = {
  working: 'Working',
  at_capacity: 'At capacity',
  idle: 'Idle, unproven',
  paused: 'Paused',
  stalled: 'Stalled',
  down: 'Gateway down',
  off: 'Switched off',
  short_of_memory: 'Short of memory',
  bad_config: 'Bad config.yaml',
};

const SETTINGS: Record<SettingName, string> = {
  intervalSeconds: 'Tick interval',
  leaseSeconds: 'Claim lease',
  staleTimeoutSeconds: 'Stale timeout',
  cooldownSeconds: 'Rate-limit cooldown',
  crashGraceSeconds: 'Crash grace',
  failureLimit: 'Failure limit',
  maxInProgress: 'Worker cap',
  maxSpawn: 'Cap per board',
  maxPerProfile: 'Cap per profile',
};

const SOURCES: Record<SettingSource, string> = {
  override: 'your settings',
  config: 'config.yaml',
  gateway: 'as the gateway started',
  board: 'seen on the board',
  environment: 'environment',
  default: 'Hermes’s default',
  era: 'this Hermes version',
  memory: 'host memory',
};

function DispatcherTag({ dispatcher: { state, since } }: { dispatcher: DispatcherState }): ReactNode {
  return since === null ? (
    <Tag>{STATES[state]}</Tag>
  ) : (
    <Badge look={{ ...VERDICT_LOOKS.act, word: `${STATES[state]} since ${dateAndTime(since)}` }} />
  );
}

function valueText(name: SettingName, value: number | null): string {
  if (value === null || (name === 'staleTimeoutSeconds' && value === 0)) return 'none';
  return name.endsWith('Seconds') ? `${number(value)} s` : number(value);
}

export function DispatcherPanel({ snapshot: { dispatcher, hermes, selfCheck } }: { snapshot: Snapshot }): ReactNode {
  if (!dispatcher || !hermes) return null;
  return (
    <Panel title="Dispatcher" aside={<DispatcherTag dispatcher={dispatcher} />}>
      <Remark>
        {dispatcher.sentence}{' '}
        {dispatcher.gateway && (
          <>
            Gateway {dispatcher.gateway.state}
            {dispatcher.gateway.lastBeatAt !== null && (
              <>
                , last beat <Ago at={dispatcher.gateway.lastBeatAt} />
              </>
            )}
            .{' '}
          </>
        )}
        {dispatcher.lastTickAt !== null && (
          <>
            The last sign of a tick was <Ago at={dispatcher.lastTickAt} />.
          </>
        )}
      </Remark>
      {selfCheck && (
        <Remark>
          Self-check: {recordText(selfCheck)}.
          {selfCheck.contradictions > 0 &&
            ` The board has contradicted it ${plural(selfCheck.contradictions, 'time')} in the last day.`}
        </Remark>
      )}
      <details className="border-t">
        <summary className="px-4 py-2.5 font-medium -outline-offset-2">Settings behind the forecast</summary>
        <Table label="Dispatcher settings" columns={['Setting', 'Value', 'Source']}>
          {(Object.keys(SETTINGS) as SettingName[]).map((name) => (
            <tr key={name}>
              <th scope="row">{SETTINGS[name]}</th>
              <td>{valueText(name, hermes.values[name])}</td>
              <td className="text-muted">{SOURCES[hermes.sources[name]]}</td>
            </tr>
          ))}
        </Table>
        <Remark>
          Hermes {hermes.era}, judging by the board’s columns and events. {hermes.journalMode} journal
          {hermes.fileSystem && ` on ${hermes.fileSystem}`}.{' '}
          {hermes.configBackend
            ? `Hermes keeps its settings in its ${hermes.configBackend} backend, which Lapsewatch cannot read.`
            : `Hermes reads ${hermes.configFile ?? 'its settings'} only when its gateway starts.`}
        </Remark>
      </details>
    </Panel>
  );
}
