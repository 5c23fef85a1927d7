import { Tag } from '@/components/ui/badge';
import { Dialog, NameField, type Closable } from '@/components/ui/dialog';
import { Evidence } from '@/components/ui/evidence';
import { Loaded } from '@/components/ui/loaded';
import { Callout } from '@/components/ui/panel';
import { isConflict, useProposal, useSave } from '@/lib/client/settings';
import { applied, patchOf, savedStance, valueAt, type Draft, type Tree } from '@/lib/client/settings-draft';
import { LIMIT_KEYS, type ProposedLimit } from '@/lib/contract/set-up';
import type { SettingsView } from '@/lib/contract/settings';
import { dollars } from '@/lib/util/format';
import { useState, type ReactNode } from 'react';
import { LIMIT_WORDS } from './limits';

const pathOf = ({ name }: ProposedLimit): string[] => LIMIT_KEYS[name].split('.');

/** Limits that are set keep their values, and whatever only warns will pause. */
function patchFor(saved: Tree, limits: ProposedLimit[]): Tree {
  const guardrails = ['loop' as const, ...limits.map(({ name }) => LIMIT_WORDS[name].guardrail)];
  const draft: Draft = {
    edits: limits.flatMap((limit) => (valueAt(saved, pathOf(limit)) ? [] : { path: pathOf(limit), value: limit.usd })),
    stances: Object.fromEntries(
      guardrails.filter((name) => savedStance(saved, name) === 'warn').map((name) => [name, 'pause']),
    ),
  };
  return patchOf(saved, applied(saved, draft));
}

const linesOf = (patch: Tree): string[] =>
  Object.entries(patch).flatMap(([section, keys]) => [
    `${section}:`,
    ...Object.entries(keys as Tree).map(
      ([key, value]) => `  ${key}: ${Array.isArray(value) ? `[${value.join(', ')}]` : value}`,
    ),
  ]);

interface ProposalProps extends Closable {
  view: SettingsView;
  /** The profiles whose gate is missing or out of date. */
  ungated: string[];
  installGate: () => void;
}

export function ProposalDialog({ view: latest, ungated, installGate, onClose }: ProposalProps): ReactNode {
  const [seen, setSeen] = useState<SettingsView | null>(latest);
  if (seen === null) setSeen(latest);
  const view = seen ?? latest;
  const saving = useSave();
  const finish = (): void => {
    if (ungated.length > 0) installGate();
    onClose();
  };
  return (
    <Dialog title="Limits for this home" onClose={onClose}>
      <Loaded query={useProposal()}>
        {({ limits }) => {
          const settings = patchFor(view.settings, limits);
          const lines = linesOf(settings);
          const confirm = (): void =>
            lines.length === 0
              ? finish()
              : saving.mutate({ settings, version: view.version }, { onSuccess: finish, onError: () => setSeen(null) });
          const verbs = [lines.length > 0 && 'Save these limits', ungated.length > 0 && 'Install the gate'];
          return (
            <div className="grid gap-3">
              <ul className="grid gap-2">
                {limits.map((limit) => {
                  const own = valueAt(view.settings, pathOf(limit)) as number | undefined;
                  return (
                    <li key={limit.name}>
                      {LIMIT_WORDS[limit.name].label} <strong>{dollars(own ?? limit.usd)}</strong>{' '}
                      <Tag>
                        {own ? 'Yours, kept' : limit.basis === 'history' ? 'From your history' : 'Starting value'}
                      </Tag>
                      <p className="note">{own ? `Lapsewatch would propose ${dollars(limit.usd)}.` : limit.reason}</p>
                    </li>
                  );
                })}
              </ul>
              <p className="wrap-anywhere">
                {lines.length > 0 ? 'This will be written to' : 'Nothing needs to change in'}{' '}
                <code className="text-xs">{view.file}</code>
              </p>
              <Evidence lines={lines} />
              {ungated.length > 0 && (
                <p>
                  The gate, a Hermes plugin that lets a worker wait, will be copied into {ungated.join(', ')} and
                  enabled in each one’s <code className="text-xs">config.yaml</code>. Runs that start after that have
                  it.
                </p>
              )}
              {saving.error && (
                <Callout tone="act">
                  Nothing was saved or installed.{' '}
                  {isConflict(saving.error)
                    ? 'The settings file changed meanwhile: check this again.'
                    : saving.error.message}
                </Callout>
              )}
              <NameField />
              <div className="flex flex-wrap justify-end gap-2">
                <button className="button" onClick={onClose}>
                  Cancel
                </button>
                {verbs.some(Boolean) && (
                  <button className="button button-primary" onClick={confirm}>
                    {verbs.every(Boolean) ? 'Save and install the gate' : verbs.find(Boolean)}
                  </button>
                )}
              </div>
            </div>
          );
        }}
      </Loaded>
    </Dialog>
  );
}
