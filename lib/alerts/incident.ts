import { randomUUID } from 'node:crypto';
import type { Draft } from './drafts';
import type { Wording } from './wording';

/** A condition must last this long to be announced, and be gone this long to have recovered. */
export const SETTLE_SECONDS = 60;
/** Until it is announced, spells of it with gaps shorter than this add up. */
export const GAP_SECONDS = 300;

export interface OpenIncident extends Pick<Draft, 'kind' | 'recovered' | 'boards' | 'path' | 'run' | 'pause'> {
  /** Its alerts' `incidentId`. Those stored by earlier releases lack this and `cardIds` until they are next seen. */
  id?: string;
  cardIds?: string[];
  since: number;
  isAnnounced: boolean;
  goneSince: number | null;
  /** The members that have been told of, when, and since when there have been others. */
  told?: { members: string[]; at: number; newSince: number | null };
}

/** Moves an incident on while its condition lasts, and gives the wording of any message that is due. */
export function advance(
  known: OpenIncident | undefined,
  draft: Draft,
  now: number,
): { incident: OpenIncident; news: Wording | null } {
  const { kind, recovered, boards, path, run, pause, growth, isAcknowledged } = draft;
  const gap = known && !known.isAnnounced ? Math.max(0, now - (known.goneSince ?? now)) : 0;
  // After the clock jumps back, a start in the future would put the alert off.
  const since = Math.min((known?.since ?? now) + gap, now);
  const isDue = !known?.isAnnounced && !isAcknowledged && (kind === 'guardrail' || now - since >= SETTLE_SECONDS);
  const incident = {
    id: known?.id ?? randomUUID(),
    cardIds: draft.facts?.cardIds,
    kind,
    recovered,
    boards,
    path,
    run,
    pause,
    since,
    isAnnounced: isDue || Boolean(known?.isAnnounced),
    goneSince: null,
  };
  if (!growth || !incident.isAnnounced) return { incident, news: isDue ? draft : null };

  const allTold = { ...incident, told: { members: growth.members, at: now, newSince: null } };
  if (!known?.told) return { incident: allTold, news: isDue ? draft : null };
  const old = new Set(known.told.members);
  const fresh = growth.members.filter((member) => !old.has(member));
  const newSince = fresh.length > 0 ? Math.min(known.told.newSince ?? now, now) : null;
  const hasGrown =
    newSince !== null && now - newSince >= SETTLE_SECONDS && Math.abs(now - known.told.at) >= growth.everySeconds;
  return hasGrown && !isAcknowledged
    ? { incident: allTold, news: growth.wordFor(fresh) }
    : { incident: { ...incident, told: { ...known.told, newSince } }, news: null };
}
