import type { Pause } from '@/lib/contract/pauses';
import type { LiveCard } from '@/lib/hermes/facts';
import type { RuleContext } from '@/lib/rules/context';
import { fullCapFor, type DispatcherEvidence, type DispatcherState, type DispatcherStatus } from './dispatcher-state';
import type { Obstacle, OwnReason } from './obstacles';
import { GUARDRAIL_NAMES, type Guardrail } from '@/lib/rules/runs/limits';

export type WaitReason =
  OwnReason | 'dispatch_off' | 'memory_pressure' | 'bad_config' | 'capacity' | 'paused' | 'no_dispatcher' | 'next_tick';

export interface Hold {
  by: string;
  at: number;
  guardrail: Guardrail | null;
}

export interface WaitingCard {
  id: string;
  title: string;
  status: string;
  profile: string | null;
  reason: WaitReason;
  sentence: string;
  /** When a guard ends. */
  until: number | null;
  /** Set when it has waited so long, or so often, that a person should look. */
  alarm?: Obstacle['alarm'];
  /** Set when it was parked from Lapsewatch. */
  hold?: Hold;
  /** Marks the hold that a `scheduled` card is in. */
  holdId?: number;
  /** The pauses that cover it, and whether one has parked it. */
  pauseIds?: number[];
  isParked?: true;
}

const DISPATCHER_REASONS: Partial<Record<DispatcherStatus, Pick<WaitingCard, 'reason' | 'sentence'>>> = {
  paused: { reason: 'paused', sentence: 'Hermes is paused.' },
  stalled: { reason: 'no_dispatcher', sentence: 'No dispatcher is ticking.' },
  down: { reason: 'no_dispatcher', sentence: 'Hermes’s gateway is down.' },
  off: { reason: 'dispatch_off', sentence: 'Dispatch is switched off by kanban.dispatch_in_gateway.' },
  short_of_memory: {
    reason: 'memory_pressure',
    sentence: 'Hermes starts nothing until the host has more memory free.',
  },
  bad_config: { reason: 'bad_config', sentence: 'Hermes starts nothing until its config.yaml parses.' },
};

/** Those that need a person come first. */
const URGENCY: WaitReason[] = [
  'blocker_auth',
  'leftover_claim',
  'no_dispatcher',
  'bad_config',
  'unknown_profile',
  'unassigned',
  'review_off',
  'dispatch_off',
  'memory_pressure',
  'scheduled',
  'triage',
  'active_pr',
  'rate_limit_cooldown',
  'infrastructure_cooldown',
  'recent_success',
  'paused',
  'capacity',
  'next_tick',
  'parents',
];

export const isWaiting = (card: LiveCard): boolean =>
  ['ready', 'review', 'todo', 'scheduled'].includes(card.status) ||
  (card.status === 'triage' && card.details.stop?.by !== 'block_loop');

const pausedSentence = ({ by }: Pause): string => `Paused by ${by}. It can start once that pause ends.`;

export function describeWaiting(
  cards: { card: LiveCard; obstacle: Obstacle | null; hold?: Hold; pauses: Pause[]; isParked: boolean }[],
  dispatcher: DispatcherState,
  evidence: DispatcherEvidence,
  context: RuleContext,
): WaitingCard[] {
  const sharedReason = (card: LiveCard, [pause]: Pause[]): Pick<WaitingCard, 'reason' | 'sentence'> => {
    // It is about to be parked, as just after a release.
    if (pause && card.status === 'ready') return { reason: 'paused', sentence: pausedSentence(pause) };
    const shared = DISPATCHER_REASONS[dispatcher.state];
    if (shared) return shared;
    const fullCap = fullCapFor(card, evidence, context);
    if (fullCap) return { reason: 'capacity', sentence: `It waits its turn, because ${fullCap}.` };
    const sentence = pause
      ? `Paused by ${pause.by}, but only a ready card can be parked, so the next tick may start it.`
      : 'Nothing holds it, so the next tick should start it.';
    return { reason: 'next_tick', sentence };
  };
  return cards
    .toSorted((a, b) => b.card.priority - a.card.priority || (a.card.createdAt ?? 0) - (b.card.createdAt ?? 0))
    .map(({ card, obstacle, hold, pauses, isParked }): WaitingCard => ({
      id: card.id,
      title: card.title,
      status: card.status,
      profile: card.assignee,
      ...(obstacle ?? { ...sharedReason(card, pauses), until: null }),
      holdId: card.details.scheduledEventId ?? undefined,
      ...(pauses.length > 0 && { pauseIds: pauses.map(({ id }) => id) }),
      ...(isParked && {
        isParked,
        reason: 'paused',
        sentence: pauses[0] ? pausedSentence(pauses[0]) : 'Its pause has ended, and it is being released.',
      }),
      ...(hold && {
        hold,
        sentence: `Held by ${hold.guardrail ? GUARDRAIL_NAMES[hold.guardrail] : hold.by}, until someone releases it.`,
      }),
    }))
    .sort((a, b) => Number(!a.alarm) - Number(!b.alarm) || URGENCY.indexOf(a.reason) - URGENCY.indexOf(b.reason));
}
