import type { LiveCard, Run } from '@/lib/hermes/facts';
import { isPassingLimit, needsMoney } from '@/lib/hermes/pure/error-text';
import type { RuleContext } from '@/lib/rules/context';
import { lastReset } from '@/lib/rules/stops/groups';
import { sumOf, unique } from '@/lib/util/collections';

export interface RateLimitIncident {
  since: number;
  lastAt: number;
  attempts: number;
  cards: number;
  cardIds: string[];
  profiles: string[];
  nextRetryAt: number | null;
  /** Some of it was booked as crashes, and only the worker logs show the limit. */
  inferred: boolean;
  /** How many of its cards Hermes has given up on. Those are stopped, and will not be retried. */
  givenUp: number;
  /** The logs show a plan's usage limit, which lasts hours or days. */
  isPlanSpent: boolean;
  /** When the provider said that the limit resets. */
  resetsAt?: number;
  /** It has lasted, or will last, long enough to want a person. */
  isLong: boolean;
  /** Hermes books it as a rate limit, but the logs show an empty balance or a spending cap, which is reported as a stop. */
  isEmptyBalance: boolean;
}

/** A run that lasts this long got past the limit, whatever ended it. */
const RECOVERED_SECONDS = 300;
/** With no new hit for this long after a cooldown, the incident is over. */
const QUIET_SECONDS = 900;

/** The card's unbroken run of rate-limited attempts, newest first. */
function streakOf(card: LiveCard, { now, settings }: RuleContext): Run[] {
  if (card.status === 'running' && now - (card.run?.startedAt ?? now) >= RECOVERED_SECONDS) return [];
  const isInLog = isPassingLimit(card.log?.finding?.fault);
  const streak: Run[] = [];
  let laterAt = now;
  for (const run of card.details.runs) {
    const isHit =
      run.ending === 'rate_limited' || (isInLog && (run.ending === 'protocol_violation' || run.ending === 'crashed'));
    const endedAt = run.endedAt ?? now;
    if (!isHit || laterAt - endedAt > settings.cooldownSeconds + QUIET_SECONDS) break;
    streak.push(run);
    if (endedAt - run.startedAt >= RECOVERED_SECONDS) break;
    laterAt = run.startedAt;
  }
  return streak;
}

/** Every card that a provider is turning away right now, as one incident. */
export function findRateLimitIncident(cards: LiveCard[], context: RuleContext): RateLimitIncident | null {
  const { now, settings, thresholds } = context;
  const hit = cards
    .map((card) => ({ card, streak: streakOf(card, context) }))
    .filter(({ streak }) => streak.length > 0);
  if (hit.length === 0) return null;
  const runs = hit.flatMap(({ streak }) => streak);
  const ends = runs.map((run) => run.endedAt ?? now).sort((a, b) => a - b);
  const since = ends[0] ?? now;
  const lastAt = ends.at(-1) ?? now;
  const retries = hit.flatMap(({ card, streak: [latest] }) =>
    card.status === 'ready' && latest?.ending === 'rate_limited'
      ? [(latest.endedAt ?? now) + settings.cooldownSeconds]
      : [],
  );
  // Waiting for a free worker after the cooldown is no evidence that the limit still stands.
  const provenUntil = Math.min(now, lastAt + settings.cooldownSeconds);
  const lacksMoney = ({ card }: { card: LiveCard }): boolean => needsMoney(card.log?.finding?.fault);
  const isEmptyBalance = hit.some(lacksMoney) && hit.every((own) => lacksMoney(own) || own.card.status === 'running');
  const retried = hit.filter(({ card }) => card.status !== 'blocked');
  const findings = hit.flatMap(({ card }) => card.log?.finding ?? []).filter(({ fault }) => isPassingLimit(fault));
  const isPlanSpent = findings.some(({ fault }) => fault === 'plan');
  const resetsAt = lastReset(findings);
  // Unrelated single hits on several cards are not one long limit: some card must have been turned away again.
  const hasLasted = provenUntil - since >= thresholds.rateLimitSeconds && hit.some(({ streak }) => streak.length > 1);
  const willLast =
    resetsAt === undefined ? isPlanSpent : resetsAt - since >= thresholds.rateLimitSeconds && now < resetsAt;
  return {
    isEmptyBalance,
    isPlanSpent,
    resetsAt,
    givenUp: hit.length - retried.length,
    since,
    lastAt,
    attempts: runs.length,
    cards: hit.length,
    cardIds: hit.map(({ card }) => card.id),
    profiles: unique(runs.flatMap((run) => run.profile ?? [])).sort(),
    nextRetryAt: retries.length ? retries.reduce((a, b) => Math.min(a, b)) : null,
    inferred: runs.some((run) => run.ending !== 'rate_limited'),
    isLong: !isEmptyBalance && retried.length > 0 && (hasLasted || willLast),
  };
}

export const limitName = ({ isPlanSpent }: RateLimitIncident): string =>
  isPlanSpent ? 'A plan’s usage limit' : 'A rate limit';

/** One provider limits every board at once. */
export function mergeIncidents(incidents: RateLimitIncident[]): RateLimitIncident | null {
  if (incidents.length === 0) return null;
  const retries = incidents.flatMap((incident) => incident.nextRetryAt ?? []);
  return {
    since: Math.min(...incidents.map((incident) => incident.since)),
    lastAt: Math.max(...incidents.map((incident) => incident.lastAt)),
    attempts: sumOf(incidents, (incident) => incident.attempts),
    cards: sumOf(incidents, (incident) => incident.cards),
    cardIds: incidents.flatMap((incident) => incident.cardIds),
    profiles: unique(incidents.flatMap((incident) => incident.profiles)).sort(),
    nextRetryAt: retries.length ? Math.min(...retries) : null,
    inferred: incidents.some((incident) => incident.inferred),
    isEmptyBalance: incidents.every((incident) => incident.isEmptyBalance),
    givenUp: sumOf(incidents, (incident) => incident.givenUp),
    isPlanSpent: incidents.some((incident) => incident.isPlanSpent),
    resetsAt: lastReset(incidents),
    isLong: incidents.some((incident) => incident.isLong),
  };
}
