import type { LiveCard } from '@/lib/hermes/facts';
import { guardOn, type GuardName } from '@/lib/hermes/pure/guards';
import { cut, plural } from '@/lib/util/format';
import type { RuleContext } from './context';
import type { Dependencies } from './dependencies';

export type OwnReason = GuardName | 'unassigned' | 'unknown_profile' | 'parents' | 'leftover_claim' | 'review_off';

/** Why the dispatcher would pass over a card even with room to spare. */
export interface Hold {
  reason: OwnReason;
  sentence: string;
  until: number | null;
}

export const isGuard = (reason: string): boolean => reason in GUARD_SENTENCES;

const GUARD_SENTENCES: Record<GuardName, string> = {
  infrastructure_cooldown: 'Cooling down, because the host refused to launch its worker.',
  rate_limit_cooldown: 'Cooling down after a rate limit.',
  blocker_auth: 'Held for good, because its last error sounds like a key or quota fault; it will not clear by itself.',
  recent_success: 'Held because it finished less than an hour ago.',
  active_pr: 'Held because a comment from the last 24 hours links a pull request.',
};

/** The profile that the dispatcher would run this card on. */
export function profileFor(card: LiveCard, { config }: RuleContext): string | null {
  const fallback = config.defaultAssignee;
  const isUsable = fallback !== null && card.status !== 'review' && (config.profiles?.includes(fallback) ?? true);
  return card.assignee ?? (isUsable ? fallback : null);
}

function parentSentence(card: LiveCard, dependencies: Dependencies): string | null {
  const [parent, ...others] = dependencies.parentsOf(card.id);
  if (!parent) return null;
  const more = others.length ? `, and ${plural(others.length, 'other parent')}` : '';
  const cycle = dependencies.deadlocked.has(card.id) ? '; its links form a cycle, so it can never start' : '';
  return `Waits for “${cut(parent.parentTitle, 60)}” (${parent.parentId}), which is ${parent.parentStatus}${more}${cycle}.`;
}

export function holdOn(card: LiveCard, dependencies: Dependencies, context: RuleContext): Hold | null {
  const { config, era, settings, now } = context;
  const hold = (reason: OwnReason, sentence: string): Hold => ({ reason, sentence, until: null });
  const parents = parentSentence(card, dependencies);
  if (card.status === 'todo' && parents) return hold('parents', parents);

  const profile = profileFor(card, context);
  if (profile === null) return hold('unassigned', 'It has no assignee.');
  if (config.profiles && !config.profiles.includes(profile)) {
    return hold(
      'unknown_profile',
      `Its assignee “${profile}” is not a Hermes profile, so only an outside worker can take it.`,
    );
  }
  if (era.isLate && config.dispatchProfiles && !config.dispatchProfiles.includes(profile)) {
    return hold('unknown_profile', `Its assignee “${profile}” is not in this dispatcher’s dispatch_profiles.`);
  }
  if (card.status === 'todo') return null;
  if (card.claimLock !== null)
    return hold('leftover_claim', 'It still carries an old claim; reclaim it in Hermes to clear that.');
  if (card.status === 'review' && era.hasOrphanRule && !config.dispatchesReviews) {
    return hold('review_off', 'It waits for a person, since review_dispatch is off.');
  }
  const guard = guardOn(card, card.details, { era, cooldownSeconds: settings.cooldownSeconds, now });
  if (guard) return { reason: guard.name, sentence: GUARD_SENTENCES[guard.name], until: guard.endsAt };
  return parents ? hold('parents', parents) : null;
}
