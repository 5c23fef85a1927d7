import type { LiveCard } from '@/lib/hermes/facts';
import type { RuleContext } from '@/lib/rules/context';
import { fullCapFor, type DispatcherEvidence, type DispatcherState } from './dispatcher-state';
import type { Obstacle, OwnReason } from './obstacles';

export type WaitReason = OwnReason | 'capacity' | 'paused' | 'no_dispatcher' | 'next_tick';

export interface WaitingCard {
  id: string;
  title: string;
  status: string;
  profile: string | null;
  reason: WaitReason;
  sentence: string;
  /** When a guard ends. */
  until: number | null;
}

/** Those that need a person come first. */
const URGENCY: WaitReason[] = [
  'blocker_auth',
  'leftover_claim',
  'no_dispatcher',
  'unknown_profile',
  'unassigned',
  'review_off',
  'active_pr',
  'rate_limit_cooldown',
  'infrastructure_cooldown',
  'recent_success',
  'paused',
  'capacity',
  'next_tick',
  'parents',
];

export const isWaiting = (card: LiveCard): boolean => ['ready', 'review', 'todo'].includes(card.status);

export function describeWaiting(
  cards: { card: LiveCard; obstacle: Obstacle | null }[],
  dispatcher: DispatcherState,
  evidence: DispatcherEvidence,
  context: RuleContext,
): WaitingCard[] {
  const sharedReason = (card: LiveCard): Pick<WaitingCard, 'reason' | 'sentence'> => {
    if (dispatcher.state === 'paused') return { reason: 'paused', sentence: 'Hermes is paused.' };
    if (dispatcher.state === 'stalled') return { reason: 'no_dispatcher', sentence: 'No dispatcher is ticking.' };
    const fullCap = fullCapFor(card, evidence, context);
    if (fullCap) return { reason: 'capacity', sentence: `It waits its turn, because ${fullCap}.` };
    return { reason: 'next_tick', sentence: 'Nothing holds it, so the next tick should start it.' };
  };
  return cards
    .toSorted((a, b) => b.card.priority - a.card.priority || (a.card.createdAt ?? 0) - (b.card.createdAt ?? 0))
    .map(({ card, obstacle }) => ({
      id: card.id,
      title: card.title,
      status: card.status,
      profile: card.assignee,
      ...(obstacle ?? { ...sharedReason(card), until: null }),
    }))
    .sort((a, b) => URGENCY.indexOf(a.reason) - URGENCY.indexOf(b.reason));
}
