import { Panel } from '@/components/ui/panel';
import { TONE_TEXT, VERDICT_LOOKS } from '@/components/ui/states';
import { Ago } from '@/components/ui/time';
import type { Live } from '@/lib/client/live';
import { useCoverage, useInstallGate } from '@/lib/client/settings';
import {
  answerOf,
  coverOfAll,
  deliveryTrouble,
  isCapped,
  isInherent,
  tellOfPauses,
} from '@/lib/client/settings-tonight';
import type { Cover } from '@/lib/contract/cover';
import { fieldOfGap } from '@/lib/contract/set-up';
import type { SettingsView } from '@/lib/contract/settings';
import type { Verdict } from '@/lib/rules/verdict/verdict';
import { plural } from '@/lib/util/format';
import { clsx } from 'clsx';
import { useState, type ReactNode } from 'react';
import { FieldLink } from './anchors';
import { NOTHING_IS_SENT } from './channels';
import { ProposalDialog } from './proposal-dialog';

function Line({ tone, children }: { tone: Verdict; children: ReactNode }): ReactNode {
  const { icon: Icon, word } = VERDICT_LOOKS[tone];
  return (
    <li className="flex gap-2">
      <Icon role="img" aria-label={word} size={16} className={clsx('mt-0.5 shrink-0', TONE_TEXT[tone])} />
      <span className="min-w-0 wrap-anywhere">{children}</span>
    </li>
  );
}

function Told({ view, cover, isLocked }: { view: SettingsView; cover: Cover | null; isLocked: boolean }): ReactNode {
  const { channels, canSend } = view;
  const saved = view.settings.alerts?.channels ?? [];
  if (channels.length === 0)
    return (
      <Line tone="watch">
        Nobody is told. <FieldLink to="alerts.channels">Add a channel</FieldLink>
      </Line>
    );
  if (!canSend) return <Line tone="watch">Nobody is told. {NOTHING_IS_SENT}</Line>;
  return (
    <>
      {channels.map(({ id, name, lastSentAt, failedAt }, index) => {
        const kinds = saved[index]?.kinds;
        const tone = failedAt !== null ? 'act' : lastSentAt === null ? 'unknown' : 'ok';
        return (
          <Line key={id} tone={tone}>
            Alerts {failedAt === null ? 'go' : 'are not getting through'} to {name}
            {kinds && ` (only ${kinds.join(', ')})`}.{' '}
            {failedAt !== null ? (
              <>
                The last one failed <Ago at={failedAt} />.
              </>
            ) : lastSentAt === null ? (
              'None is known to have arrived.'
            ) : (
              <>
                One last arrived <Ago at={lastSentAt} />.
              </>
            )}{' '}
            {tone !== 'ok' && !isLocked && <FieldLink to={`alerts.channels.${index}`}>Test it</FieldLink>}
          </Line>
        );
      })}
      {cover && !tellOfPauses(saved, cover) && (
        <Line tone="watch">
          Nobody is told when a guardrail pauses or holds work, since no channel takes guardrail alerts.{' '}
          <FieldLink to="alerts.channels">Add a channel</FieldLink>
        </Line>
      )}
    </>
  );
}

export function Tonight({ live, view, isLocked }: { live: Live; view?: SettingsView; isLocked: boolean }): ReactNode {
  const cover = coverOfAll(live.snapshots);
  const { data, error } = useCoverage();
  const install = useInstallGate();
  const [isProposing, setProposing] = useState(false);
  const gates = data?.gates ?? [];
  const named = (state: string): string[] => gates.filter((gate) => gate.state === state).map(({ profile }) => profile);
  const [missing, outdated] = [named('missing'), named('outdated')];
  const gaps = cover?.gaps.filter((gap) => !isInherent(gap)) ?? [];
  const troubles = install.error
    ? [install.error.message]
    : (install.data?.profiles.flatMap(({ profile, trouble }) => (trouble ? `${profile}: ${trouble}` : [])) ?? []);
  const undelivered = deliveryTrouble(live.snapshots);
  return (
    <Panel title="Am I covered tonight?">
      <div className="grid gap-3 border-t px-4 py-3">
        <div className="flex flex-wrap items-center justify-between gap-2">
          <p role="status" className="text-lg font-semibold tracking-tight">
            {answerOf(live.snapshots, gates, view)}
          </p>
          {!isLocked && data && (
            <button
              className={clsx('button', !(cover && isCapped(cover)) && 'button-primary')}
              onClick={() => setProposing(true)}
            >
              Propose limits
            </button>
          )}
        </div>
        <ul className="grid gap-1.5">
          {gaps.map((gap) => (
            <Line key={gap.text} tone="watch">
              {gap.text} {!isLocked && gap.key && <FieldLink to={fieldOfGap(gap)}>Change this</FieldLink>}
            </Line>
          ))}
          {cover?.acts.map(({ text }) => (
            <Line key={text} tone="ok">
              {text}
            </Line>
          ))}
          {view ? (
            <Told view={view} cover={cover} isLocked={isLocked} />
          ) : (
            undelivered && <Line tone="act">Alerts are not getting through. {undelivered}</Line>
          )}
          {error || data?.gates.length === 0 ? (
            <Line tone="unknown">Which profiles have the gate is not known. {error?.message}</Line>
          ) : (
            data && (
              <Line tone={missing.length + outdated.length > 0 ? 'watch' : 'ok'}>
                The gate is in {gates.length - missing.length} of {plural(gates.length, 'profile')}.
                {missing.length > 0 && ` It is missing from ${missing.join(', ')}.`}
                {outdated.length > 0 && ` It is out of date in ${outdated.join(', ')}.`}{' '}
                {!isLocked && missing.length + outdated.length > 0 && (
                  <button className="link" onClick={() => install.mutate()}>
                    {install.isPending ? 'Installing…' : 'Install it'}
                  </button>
                )}
              </Line>
            )
          )}
          {troubles.map((trouble) => (
            <Line key={trouble} tone="act">
              The gate was not installed. {trouble}
            </Line>
          ))}
        </ul>
        <p className="note empty:hidden">
          {cover?.gaps
            .filter(isInherent)
            .map(({ text }) => text)
            .join(' ')}
        </p>
      </div>
      {isProposing && view && (
        <ProposalDialog
          view={view}
          ungated={[...missing, ...outdated]}
          installGate={() => install.mutate()}
          onClose={() => setProposing(false)}
        />
      )}
    </Panel>
  );
}
