import { Skeleton } from '@/components/ui/loaded';
import { Callout } from '@/components/ui/panel';
import type { Live } from '@/lib/client/live';
import { useSession } from '@/lib/client/session';
import { useCoverage, usePreview, useSettings, useSettingsForm } from '@/lib/client/settings';
import type { SettingsView } from '@/lib/contract/settings';
import { useEffect, type ReactNode } from 'react';
import { reveal } from './anchors';
import { Channels } from './channels';
import { FormContext } from './field';
import { Limits, typedLimits } from './limits';
import { Prices } from './prices';
import { SaveBar } from './save-bar';
import { Senders } from './senders';
import { Thresholds } from './thresholds';
import { Tonight } from './tonight';

function Form({ view, live, isLocked }: { view: SettingsView; live: Live; isLocked: boolean }): ReactNode {
  const form = useSettingsForm(view);
  const preview = usePreview(typedLimits(form.shown));
  const profiles = useCoverage().data?.gates.map(({ profile }) => profile) ?? [];
  // A model's row comes with the preview, and everything above it has its height by then.
  const isWhole = !preview.isPending;
  useEffect(() => {
    const follow = (): void => reveal(new URLSearchParams(`key=${location.hash.slice(1)}`).get('key') ?? '');
    if (isWhole) follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, [isWhole]);
  return (
    <FormContext value={{ ...form, isLocked: isLocked || form.saving.isPending }}>
      <form
        className="flex flex-col gap-4"
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          if (form.isChanged) form.save();
        }}
      >
        <Limits preview={preview} boards={live.allBoards} profiles={profiles} />
        <Channels />
        <Senders />
        <Prices unpriced={preview.data?.unpricedModels ?? []} />
        <Thresholds />
        <p className="note wrap-anywhere">
          {view.exists ? 'These settings are kept in' : 'There is no settings file yet. The first save makes'}{' '}
          <code>{view.file}</code>. Only that file or a flag can change {view.fixed.join(', ')}.
        </p>
        <SaveBar />
      </form>
    </FormContext>
  );
}

export default function SettingsBody({ live }: { live: Live }): ReactNode {
  const { info, viewer } = useSession();
  const isOperator = viewer.role === 'operator';
  const { data: view, error } = useSettings(isOperator);
  const isLocked = !view || info.isReadOnly || view.error !== null;
  return (
    <div className="flex max-w-5xl flex-col gap-4">
      {!isOperator && <Callout tone="watch">Seeing and changing the settings needs an operator token.</Callout>}
      {isOperator && info.isReadOnly && (
        <Callout tone="watch">Lapsewatch was started read-only, so its settings cannot be changed here.</Callout>
      )}
      {error && <Callout tone="unknown">{error.message}</Callout>}
      {view?.error && (
        <Callout tone="act">
          <strong>The settings file has a mistake.</strong> The last good settings, shown below, stay in force. Nothing
          can be saved here until it is mended in an editor.
          <p className="mt-1 font-mono text-xs wrap-anywhere whitespace-pre-wrap">{view.error.message}</p>
        </Callout>
      )}
      {view && view.awaitingRestart.length > 0 && (
        <Callout tone="watch">Restart Lapsewatch to apply {view.awaitingRestart.join(', ')}.</Callout>
      )}
      <Tonight live={live} view={view} isLocked={isLocked} />
      {view ? <Form view={view} live={live} isLocked={isLocked} /> : isOperator && !error && <Skeleton />}
    </div>
  );
}
