import { dialogs, useDialog } from '@/components/shell/dialogs';
import { useUnblock } from '@/lib/client/actions';
import { useActionBar } from '@/lib/client/session';
import type { TriageCard, TriageGroup } from '@/lib/contract/triage';
import { number } from '@/lib/util/format';
import clsx from 'clsx';
import type { ComponentProps, ReactNode } from 'react';
import { RecoveryLine } from './recoveries';

export function Trial(props: ComponentProps<typeof RecoveryLine>): ReactNode {
  return (
    <div role="status" aria-label="Trial" className="py-1">
      <RecoveryLine {...props} />
    </div>
  );
}

/** `isBrief` offers only the next step. */
export function GroupActions({
  group: { cards, trial, allowsBulk },
  isBrief = false,
}: {
  group: TriageGroup;
  isBrief?: boolean;
}): ReactNode {
  const { mutate, isPending } = useUnblock();
  const show = useDialog();
  // What the person confirms is what they saw, even if the group grows meanwhile.
  const confirm = (chosen: TriageCard[]): void => show((props) => <dialogs.Unblock cards={chosen} {...props} />);
  const free = cards.filter((card) => card.canUnblock);
  const isProven = trial?.progress === 'proven';
  const isTrying = trial?.progress === 'queued' || trial?.progress === 'claimed';
  // A card that a guard or a parent will still hold would prove nothing.
  const candidate = free.find((card) => card.warnings.length === 0) ?? free[0];
  if (useActionBar() !== null || !allowsBulk || !candidate || (free.length === 1 && !isProven && !isBrief)) return null;

  return (
    <>
      {!isProven && !isTrying && (
        <button
          className="button button-primary"
          disabled={isPending}
          onClick={() => (candidate.warnings.length ? confirm([candidate]) : mutate({ cards: [candidate] }))}
        >
          {free.length > 1 ? 'Try one first' : 'Try it again'}
        </button>
      )}
      {(isProven || !isBrief) && (
        <button className={clsx('button', isProven && 'button-primary')} onClick={() => confirm(free)}>
          {isProven ? `Unblock the other ${number(free.length)}` : `Unblock all ${number(free.length)}`}
        </button>
      )}
    </>
  );
}
