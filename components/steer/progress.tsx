import { Callout } from '@/components/ui/panel';
import type { useAction } from '@/lib/client/actions';
import type { Controls } from '@/lib/contract/actions';
import type { AuditEntry } from '@/lib/contract/audit';
import { whatHappened } from '@/lib/contract/audit-words';
import { isApiError } from '@/lib/contract/errors';
import clsx from 'clsx';
import type { ReactNode } from 'react';

interface ProgressProps {
  /** The card as the dialog first showed it, and as it is. */
  opened: Controls;
  controls: Controls;
  hasMoved: boolean;
  sent: ReturnType<typeof useAction>;
}

const keyOf = ({ id, eventId }: AuditEntry): string => String(id ?? `event ${eventId}`);
const hasMissed = ({ result }: AuditEntry): boolean => ['failed', 'overtaken', 'not_applied'].includes(result);

function ownText({ isPending, error, data, variables }: ProgressProps['sent'], own?: AuditEntry): string | null {
  if (isPending) return 'Asked. Waiting for the board to confirm it.';
  if (own && own.result !== 'pending') return own.result === 'done' ? own.detail : whatHappened(own);
  if (error) return error.message;
  if (!data) return null;
  return variables?.action === 'nudge'
    ? (own?.detail ?? 'Sent. The model gets it after its current call.')
    : `Still under way. ${own?.detail ?? ''}`;
}

/** How this person's action stands, and any other that is unfinished or has changed the card since they looked. */
export function Progress({ opened, controls, hasMoved, sent }: ProgressProps): ReactNode {
  const { isPending, error, data, variables } = sent;
  const before = new Map(opened.recent.map((entry) => [keyOf(entry), entry.result]));
  const actions = controls.recent.filter(({ action, result }) => action !== 'acknowledge' && result !== 'refused');
  // An action that failed is tried again, but its answer names no entry.
  const isUnnamed = isPending || (isApiError(error) && error.code === 'action_failed');
  const own = actions.find((entry) =>
    isUnnamed ? entry.action === variables?.action && !before.has(keyOf(entry)) : entry.id === data?.id,
  );
  const others = actions.filter(
    (entry, index) =>
      entry !== own &&
      (entry.result === 'pending' || entry.result !== before.get(keyOf(entry)) || (index === 0 && hasMissed(entry))),
  );
  const isTrouble = own && own.result !== 'pending' ? hasMissed(own) : error !== null;
  return (
    <>
      {others.map((entry) => (
        <Callout key={keyOf(entry)} tone="watch">
          {whatHappened(entry)}
        </Callout>
      ))}
      {hasMoved && !isPending && (
        <Callout tone="watch">
          The card has changed since you opened this: it is {controls.status}
          {controls.profile && `, with ${controls.profile}`}. Close this and look again.
        </Callout>
      )}
      <p role="status" className={clsx('font-medium empty:hidden', isTrouble && 'text-act')}>
        {ownText(sent, own)}
      </p>
    </>
  );
}
