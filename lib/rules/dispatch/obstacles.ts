import type { LiveCard, ProviderFault } from '@/lib/hermes/facts';
import { guardOn, type GuardName } from '@/lib/hermes/pure/guards';
import type { RuleContext } from '@/lib/rules/context';
import { cut, plural } from '@/lib/util/format';
import type { Dependencies } from './dependencies';

export type OwnReason =
  GuardName | 'unassigned' | 'unknown_profile' | 'parents' | 'leftover_claim' | 'review_off' | 'scheduled' | 'triage';

/** One refusal can be a passing fault. */
const REFUSALS_TO_ALARM = 3;
const FORGOTTEN_SECONDS = { decomposed: 3600, byHand: 86400 };

/** Why the dispatcher would pass over a card even with room to spare. */
export interface Obstacle {
  reason: OwnReason;
  sentence: string;
  until: number | null;
  alarm?: 'launch_refused' | 'forgotten';
}

export const isGuard = (reason: string): boolean => reason in GUARD_SENTENCES;

const GUARD_SENTENCES: Record<GuardName, string> = {
  infrastructure_cooldown: 'Cooling down, because the host refused to launch its worker.',
  rate_limit_cooldown: 'Cooling down after a rate limit.',
  blocker_auth:
    'Hermes will not start it, because its last error sounds like a key or quota fault. That will not clear by itself.',
  recent_success: 'Hermes leaves it, because it finished less than an hour ago.',
  active_pr: 'Hermes leaves it, because a comment from the last 24 hours links a pull request.',
};

/** Hermes books these as a rate limit too. Only the worker's log tells them apart. */
const WALL_SENTENCES: Partial<Record<ProviderFault, string>> = {
  balance: 'Its account’s balance is empty, so each retry fails until that is topped up.',
  cap: 'Its account’s spending cap is reached, so each retry fails until that is raised.',
  plan: 'Cooling down, because its plan has reached its usage limit.',
};

function guardSentence(guard: GuardName, { log }: LiveCard): string {
  const fault = guard === 'rate_limit_cooldown' ? log?.finding?.fault : undefined;
  return (fault && WALL_SENTENCES[fault]) ?? GUARD_SENTENCES[guard];
}

/** The profile that the dispatcher would run this card on. */
export function profileFor(card: LiveCard, { config }: RuleContext): string | null {
  const fallback = config.defaultAssignee;
  const isUsable = fallback !== null && card.status !== 'review' && (config.profiles?.includes(fallback) ?? true);
  return card.assignee ?? (isUsable ? fallback : null);
}

const STANDINGS: Record<string, string> = { todo: 'has not started', triage: 'is in triage', review: 'is in review' };

function parentSentence(card: LiveCard, dependencies: Dependencies): string | null {
  const [parent, ...others] = dependencies.parentsOf(card.id);
  if (!parent) return null;
  const more = others.length ? `, and ${plural(others.length, 'other parent')}` : '';
  const cycle = dependencies.deadlocked.has(card.id) ? '; its links form a cycle, so it can never start' : '';
  return `Waits for “${cut(parent.parentTitle, 60)}” (${parent.parentId}), which ${STANDINGS[parent.parentStatus] ?? `is ${parent.parentStatus}`}${more}${cycle}.`;
}

function inTriage(card: LiveCard, { config, release, now }: RuleContext): Obstacle {
  const isDecomposed = config.decomposesTriage && config.dispatchesInGateway && release.hasGuards;
  const waited = now - (card.details.lastMovedAt ?? card.createdAt ?? now);
  const isForgotten = waited >= FORGOTTEN_SECONDS[isDecomposed ? 'decomposed' : 'byHand'];
  const sentence =
    isDecomposed && !isForgotten
      ? 'It is in triage, where Hermes should soon specify or split it.'
      : `It is in triage${isDecomposed ? ', and Hermes has not split it' : ''}. It stays there until someone runs hermes kanban specify or decompose on it.`;
  return { reason: 'triage', sentence, until: null, ...(isForgotten && { alarm: 'forgotten' }) };
}

/** Hermes retries a refused launch for ever, and counts no failure. */
function launchRefusals({ details: { runs } }: LiveCard): number {
  const accepted = runs.findIndex((run) => !run.hostRefusedLaunch);
  return accepted < 0 ? runs.length : accepted;
}

export function obstacleFor(card: LiveCard, dependencies: Dependencies, context: RuleContext): Obstacle | null {
  const { config, release, settings, now } = context;
  const obstacle = (reason: OwnReason, sentence: string): Obstacle => ({ reason, sentence, until: null });
  if (card.status === 'triage') return inTriage(card, context);
  if (card.status === 'scheduled')
    return obstacle('scheduled', 'It is scheduled, but Hermes keeps no timer: only an unblock wakes it.');

  const parents = parentSentence(card, dependencies);
  if (card.status === 'todo' && parents) return obstacle('parents', parents);

  const profile = profileFor(card, context);
  if (profile === null) return obstacle('unassigned', 'It has no assignee.');
  if (config.profiles && !config.profiles.includes(profile)) {
    return obstacle(
      'unknown_profile',
      `Its assignee “${profile}” is not a Hermes profile, so only an outside worker can take it.`,
    );
  }
  if (release.needsProfileIdentity && config.emptyProfiles.includes(profile)) {
    return obstacle(
      'unknown_profile',
      `The folder of its assignee “${profile}” has no config.yaml, so Hermes takes it for no profile.`,
    );
  }
  if (release.hasDispatchProfiles && config.dispatchProfiles && !config.dispatchProfiles.includes(profile)) {
    return obstacle('unknown_profile', `Its assignee “${profile}” is not in this dispatcher’s dispatch_profiles.`);
  }
  if (card.status === 'todo') return null;
  if (card.claimLock !== null)
    return obstacle('leftover_claim', 'It still carries an old claim; reclaim it in Hermes to clear that.');
  if (card.status === 'review' && release.dispatchesReviews && !config.dispatchesReviews) {
    return obstacle('review_off', 'It waits for a person, since review_dispatch is off.');
  }
  const guard = guardOn(card, card.details, { release, cooldownSeconds: settings.cooldownSeconds, now });
  const refusals = launchRefusals(card);
  if (refusals >= REFUSALS_TO_ALARM) {
    const sentence = `The host has refused at least its last ${refusals} launches, and Hermes retries for ever. Its attempts show why; under systemd, try loginctl enable-linger.`;
    return { reason: 'infrastructure_cooldown', sentence, until: null, alarm: 'launch_refused' };
  }
  if (guard) return { reason: guard.name, sentence: guardSentence(guard.name, card), until: guard.endsAt };
  return parents ? obstacle('parents', parents) : null;
}
