import { ActionButton, dialogs } from '@/components/shell/dialogs';
import type { ModelOrder } from '@/lib/client/actions';
import { serverNow, useTimed } from '@/lib/client/clock';
import { nearTime } from '@/lib/client/dates';
import type { Snapshot } from '@/lib/contract/snapshot';
import { isPassingLimit } from '@/lib/hermes/pure/error-text';
import { unique } from '@/lib/util/collections';
import type { ReactNode } from 'react';
import { PauseButton } from './pause-button';
import { isPaused, profileTarget } from './targets';

const HALF_HOUR = 1800;

/** The reset, or where none lies ahead, a round time at least half an hour off. */
const pauseEnd = (resetsAt: number | undefined, now: number): number =>
  resetsAt !== undefined && resetsAt > now ? Math.ceil(resetsAt) : Math.ceil(now / HALF_HOUR + 1) * HALF_HOUR;

interface LimitActionsProps {
  snapshots: Snapshot[];
  resetsAt: number | undefined;
  /** Only this profile's cards that a limit has stopped. Without it, all that a limit holds up. */
  stoppedOf?: string;
}

/** What can be done about a provider's limit: wait it out, or go round it. */
export function LimitActions({ snapshots, resetsAt, stoppedOf }: LimitActionsProps): ReactNode {
  const until = useTimed(() => pauseEnd(resetsAt, serverNow()));
  const cards: ModelOrder['cards'] = snapshots.flatMap(({ slug, rateLimit, waiting, blocked }) =>
    (stoppedOf
      ? blocked.filter(({ profile, fault }) => profile === stoppedOf && isPassingLimit(fault ?? undefined))
      : waiting.filter(({ id }) => rateLimit?.cardIds.includes(id))
    ).map(({ id, title, status }) => ({ board: slug, id, title, status })),
  );
  const profiles = stoppedOf ? [stoppedOf] : unique(snapshots.flatMap(({ rateLimit }) => rateLimit?.profiles ?? []));
  const pauses = snapshots.flatMap((snapshot) => snapshot.pauses);
  if (stoppedOf && cards.length === 0) return null;
  return (
    <>
      {profiles.map(
        (profile) =>
          !isPaused(profileTarget(profile), pauses) && (
            <PauseButton
              key={profile}
              target={profileTarget(profile)}
              until={until}
              label={`Pause ${profiles.length > 1 ? `${profile} ` : ''}until ${nearTime(until, serverNow())}`}
            />
          ),
      )}
      {cards.length > 0 && (
        <ActionButton opens={(props) => <dialogs.Model cards={cards} {...props} />}>Another model…</ActionButton>
      )}
    </>
  );
}
