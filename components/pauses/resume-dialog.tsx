import { Dialog, NameField, type Closable } from '@/components/ui/dialog';
import { useResume } from '@/lib/client/actions';
import { limitAmount, scopeText } from '@/lib/rules/pauses/wording';
import type { Limit } from '@/lib/rules/runs/limits';
import { useState, type ReactNode } from 'react';
import type { ShownPause } from './shown';

const UNIT_NAMES = { usd: 'dollars', tokens: 'tokens', percent: 'percent' };

/** Resuming past a limit names the next one. */
export default function ResumeDialog({
  pause,
  limit: { unit, limit, spent, step },
  onClose,
}: Closable & { pause: ShownPause; limit: Limit }): ReactNode {
  const { mutate, isPending } = useResume(pause.id);
  const [typed, setTyped] = useState(String(step));
  const more = Number(typed);
  const amount = (value: number): string => limitAmount(unit, value);
  return (
    <Dialog title={`${pause.title ?? scopeText(pause)} has reached its limit`} onClose={onClose}>
      <form className="grid gap-3" action={() => mutate({ more }, { onSuccess: onClose })}>
        <p>
          It had used <b>{amount(spent)}</b> of {amount(limit)} when it was paused.
        </p>
        <label className="flex items-center gap-2">
          Allow another
          <input
            type="number"
            step="any"
            min={0}
            className="field w-28"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
          {UNIT_NAMES[unit]}
        </label>
        <p className="text-muted">
          {more > 0 ? `It pauses again at about ${amount(Math.max(limit, spent) + more)}.` : 'Name an amount above 0.'}
        </p>
        <NameField />
        <button className="button button-primary justify-self-end" disabled={isPending || !(more > 0)}>
          Resume{more > 0 && ` for another ${amount(more)}`}
        </button>
      </form>
    </Dialog>
  );
}
