import type { CardDetails, CardRow } from '@/lib/hermes/facts';
import type { Release } from '@/lib/hermes/releases';
import { PULL_REQUEST_HOLD_SECONDS, RECENT_SUCCESS_SECONDS } from './constants';

export type GuardName =
  'infrastructure_cooldown' | 'rate_limit_cooldown' | 'blocker_auth' | 'recent_success' | 'active_pr';

export interface Guard {
  name: GuardName;
  /** The first second at which it no longer holds; null if it never ends. */
  endsAt: number | null;
}

export const PULL_REQUEST_URL = /https?:\/\/github\.com\/[^/\s]+\/[^/\s]+\/pull\/\d+/i;

// Python's \b and \w know all of Unicode; JavaScript's know only ASCII.
const LETTER = '[\\p{L}\\p{N}_]';
const blockerWords = (auth: string): RegExp =>
  new RegExp(
    `(?<!${LETTER})(?:quota|429|403|unauthorized|forbidden|billing|subscription|rate[\\s_-]?limit|` +
      `(?:access|permission)[\\s_]denied|invalid[\\s_]api[\\s_]key|${auth})(?!${LETTER})`,
    'iu',
  );
const WIDE_BLOCKER = blockerWords(`auth${LETTER}*`);
const NARROW_BLOCKER = blockerWords('authz?|auth(?:enticat(?:e[sd]?|ing|ion)|ori[sz](?:e[sd]?|ing|ation))');

/** The respawn guard that would hold this card at a tick at `now`, checked in the dispatcher's order. */
export function guardOn(
  card: Pick<CardRow, 'status' | 'lastError'>,
  details: CardDetails,
  context: { release: Release; cooldownSeconds: number; now: number },
): Guard | null {
  const { release, cooldownSeconds, now } = context;
  const isReview = card.status === 'review';
  if (!release.hasGuards || (isReview && !release.guardsReviews)) return null;
  const until = (name: GuardName, from: number | null, seconds: number): Guard | null =>
    from !== null && seconds > 0 && now < from + seconds ? { name, endsAt: from + seconds } : null;

  const [latest] = details.runs;
  const hostCooldown = latest?.hostRefusedLaunch && until('infrastructure_cooldown', latest.endedAt, cooldownSeconds);
  if (hostCooldown) return hostCooldown;
  // A rate-limited card whose cooldown is over skips every later guard.
  if (latest?.outcome === 'rate_limited') return until('rate_limit_cooldown', latest.endedAt, cooldownSeconds);

  const isExcused = details.isRefusalExcused || (release.narrowsBlockerGuard && latest?.outcome === 'crashed');
  if (!isExcused && (release.narrowsBlockerGuard ? NARROW_BLOCKER : WIDE_BLOCKER).test(card.lastError ?? '')) {
    return { name: 'blocker_auth', endsAt: null };
  }
  if (isReview) return null;
  return (
    until('recent_success', details.unliftedSuccessAt, RECENT_SUCCESS_SECONDS + 1) ??
    until('active_pr', details.pullRequestAt, PULL_REQUEST_HOLD_SECONDS + 1)
  );
}
