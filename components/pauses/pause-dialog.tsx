import { CopyCommand } from '@/components/ui/copy-command';
import { Dialog, NameField, type Closable } from '@/components/ui/dialog';
import { Select } from '@/components/ui/select';
import { usePause } from '@/lib/client/actions';
import { serverNow } from '@/lib/client/clock';
import { nearTime } from '@/lib/client/dates';
import { useReach, type Reach } from '@/lib/client/reach';
import { LIMITS } from '@/lib/contract/limits';
import { number, plural } from '@/lib/util/format';
import { useState, type ReactNode } from 'react';
import type { Target } from './targets';

const HOUR = 3600;
const NAMED_RUNS = 4;

function nextMorning(now: number): number {
  const morning = new Date(now * 1000);
  if (morning.getHours() >= 8) morning.setDate(morning.getDate() + 1);
  return morning.setHours(8, 0, 0, 0) / 1000;
}

function endings(offered: number | undefined): [string, string][] {
  const now = Math.floor(serverNow());
  const times = new Set([offered ?? now + HOUR, now + HOUR, now + 4 * HOUR, nextMorning(now)]);
  return [
    ['', 'Until resumed'],
    ...[...times].sort((a, b) => a - b).map((at): [string, string] => [String(at), `Until ${nearTime(at, now)}`]),
    ['other', 'Until another time'],
  ];
}

function Titles({ runs }: { runs: Reach['gated'] }): ReactNode {
  const more = runs.length - NAMED_RUNS;
  return (
    <p className="text-muted text-[13px] wrap-anywhere">
      {runs
        .slice(0, NAMED_RUNS)
        .map(({ title }) => title)
        .join(' · ')}
      {more > 0 && ` · and ${number(more)} more`}
    </p>
  );
}

interface OutlookProps {
  reach: Reach;
  stops: boolean;
  onStops: (stops: boolean) => void;
}

function Outlook({ reach: { gated, ungated, unreadable }, stops, onStops }: OutlookProps): ReactNode {
  const them = ungated.length === 1 ? 'it' : 'them';
  return (
    <>
      {unreadable.length > 0 && (
        <p className="text-unknown">{unreadable.join(', ')} cannot be read, so what runs there is not known.</p>
      )}
      {gated.length + ungated.length + unreadable.length === 0 && <p>Nothing is running here.</p>}
      {gated.length > 0 && (
        <div>
          <p>
            <b>{plural(gated.length, 'run')} will wait</b> after the step in hand, and go on later with nothing lost.
          </p>
          <Titles runs={gated} />
        </div>
      )}
      {ungated.length > 0 && (
        <div className="grid gap-1">
          <p>
            <b>{plural(ungated.length, 'run has', 'runs have')} no gate</b> to wait at, and will{' '}
            {stops ? 'be stopped' : 'finish, spending meanwhile'}.
          </p>
          <Titles runs={ungated} />
          <label className="target flex items-center gap-2">
            <input type="checkbox" checked={stops} onChange={(event) => onStops(event.target.checked)} />
            Stop {them} instead. The conversation is lost; files and comments stay.
          </label>
          <p className="text-muted text-[13px]">Runs that start after this command can wait:</p>
          <CopyCommand command="lapsewatch plugin install" />
        </div>
      )}
      <p>No new run that it covers will start.</p>
    </>
  );
}

export default function PauseDialog({
  target,
  until: offered,
  onClose,
}: Closable & { target: Target; until?: number }): ReactNode {
  const { mutate, isPending, error } = usePause();
  const reach = useReach(target);
  const [options] = useState(() => endings(offered));
  const [ending, setEnding] = useState(String(offered ?? ''));
  const [typedTime, setTypedTime] = useState('');
  const [note, setNote] = useState('');
  const [stopsUngated, setStopsUngated] = useState(false);
  const until = ending === 'other' ? Math.floor(Date.parse(typedTime) / 1000) : ending ? Number(ending) : null;
  const { name, ...scope } = target;
  // A pause is safe without its outlook, so only the wait for one holds it back.
  const isReady = !reach.isPending && !Number.isNaN(until);

  return (
    <Dialog title={`Pause ${name}`} onClose={onClose}>
      <div className="grid gap-3">
        {reach.data ? (
          <Outlook reach={reach.data} stops={stopsUngated} onStops={setStopsUngated} />
        ) : (
          <p className="text-muted">
            {reach.error ? `What is running cannot be seen. ${reach.error.message}` : 'Looking at what is running.'}
          </p>
        )}
        <input
          className="field w-full"
          aria-label="Why (optional)"
          placeholder="Why (optional)"
          maxLength={LIMITS.noteCharacters}
          value={note}
          onChange={(event) => setNote(event.target.value)}
        />
        <NameField />
        <div className="flex flex-wrap gap-2">
          <Select label="How long" value={ending} options={options} onChange={setEnding} />
          {ending === 'other' && (
            <input
              type="datetime-local"
              className="field"
              aria-label="The time it ends"
              value={typedTime}
              onChange={(event) => setTypedTime(event.target.value)}
            />
          )}
          <button
            className="button button-primary ml-auto"
            disabled={isPending || !isReady}
            onClick={() => mutate({ ...scope, until, note, stopsUngated }, { onSuccess: onClose })}
          >
            Pause
          </button>
        </div>
        <p role="alert" className="text-act font-medium empty:hidden">
          {error?.message.replace(/^until:/, 'The time')}
        </p>
      </div>
    </Dialog>
  );
}
