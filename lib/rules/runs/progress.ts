import type { SessionTail } from '@/lib/hermes/sessions/facts';
import type { RuleContext } from '@/lib/rules/context';
import { sumOf } from '@/lib/util/collections';
import { findLoop, findSameFailure, type LoopKind, type SameFailure } from './loops';

export const PROGRESS_STATES = [
  'looping',
  'frozen',
  'waiting_on_model',
  'waiting_on_tool',
  'unknown',
  'paused',
  'waiting_on_subagent',
  'starting',
  'working',
] as const;
export type ProgressState = (typeof PROGRESS_STATES)[number];

/** A worker usually has a session within 35 s. */
const STARTING_SECONDS = 180;
export const RECENT_CALLS_SECONDS = 300;

/** Whether a run is worth keeping. It holds tool names and counts, and never an argument. */
export interface Progress {
  state: ProgressState;
  since: number | null;
  tool: string | null;
  /** Laps of the loop, or its compactions; 0 when it is not looping. */
  repeats: number;
  /** How many replies make one lap. */
  cycle: number;
  /** The loop has gone on for so long that a run hardly ever gets out by itself. */
  isSure: boolean;
  loop?: LoopKind;
  /** A person resumed the loop, and it has not yet repeated enough since for its guardrail to act again. */
  isResumed?: true;
  /** It is working, but its new edits keep meeting one failure. */
  sameFailure?: SameFailure;
  recentCalls: number;
  /** The state is that of a subagent which the run waits for. */
  isSubagent: boolean;
  /** Its session can no longer be read, and this is how it stood then. */
  lastSeenAt?: number;
}

/** `none`: no session has been found. `unreadable`: the profile's sessions cannot be read. `lastSeenAt`: nor can this one any more. */
export type SessionView = (SessionTail & { lastSeenAt?: number }) | 'none' | 'unreadable';

const progress = (state: ProgressState, since: number | null, more: Partial<Progress> = {}): Progress => ({
  state,
  since,
  tool: null,
  repeats: 0,
  cycle: 0,
  isSure: false,
  recentCalls: 0,
  isSubagent: false,
  ...more,
});

export const newestIn = (tail: SessionTail): number => Math.max(tail.newestAt ?? 0, ...tail.children.map(newestIn));

function loopIn(tail: SessionTail, { thresholds, guardedFrom }: Clocked): Progress | null {
  const loop = findLoop(tail, thresholds, 0);
  if (!loop) return null;
  const guarded = guardedFrom ? findLoop(tail, thresholds, guardedFrom) : loop;
  return progress('looping', loop.since, {
    ...loop,
    isSure: guarded?.isSure ?? false,
    ...(!guarded && { isResumed: true }),
  });
}

/** A slow lap is still a lap. A long wait in some other call, or on a model that has hung, is not. */
function isLapInFlight({ pending: [call], replies, newestAt }: SessionTail, { now, thresholds }: Clocked): boolean {
  if (!call) return now - (newestAt ?? now) < thresholds.hungModelSeconds;
  return (
    call.kind === 'sleep' ||
    replies.some(({ novelty, calls }) => novelty === 'repeat' && calls.some(({ shape }) => shape === call.shape))
  );
}

/** The subagents that this session is only waiting for. In 0.19 a parent must pass that time in other tools. */
function awaitedChildren(tail: SessionTail, isLooping: boolean, { now, thresholds }: Clocked): SessionTail[] {
  const { pending, newestAt, children } = tail;
  return children.filter(
    (child) =>
      (pending.length > 0 && newestIn(child) >= (newestAt ?? 0)) ||
      (isLooping && now - newestIn(child) < thresholds.waitSeconds),
  );
}

/** `guardedFrom`: a person resumed the run then, so earlier repeats do not count for its guardrail. */
type Clocked = Pick<RuleContext, 'now' | 'thresholds'> & { guardedFrom?: number | null };

function judgeSession(tail: SessionTail, context: Clocked): Progress {
  const { now, thresholds } = context;
  const { pending, newestAt, replies } = tail;
  const recentCalls = sumOf(replies, ({ at, calls }) => (now - at < RECENT_CALLS_SECONDS ? calls.length : 0));
  const loop = loopIn(tail, context);
  const children = awaitedChildren(tail, loop !== null, context).map((child) => judgeSession(child, context));
  const isOverdue = newestAt !== null && now - newestAt >= thresholds.waitSeconds;

  if (children.length > 0 || (pending.some(({ kind }) => kind === 'delegate') && !isOverdue)) {
    const trouble = (['looping', 'waiting_on_model', 'waiting_on_tool'] as const).flatMap((state) =>
      children.filter((child) => child.state === state).sort((a, b) => Number(!b.isResumed) - Number(!a.isResumed)),
    )[0];
    if (trouble) return { ...trouble, isSubagent: true };
    return progress('waiting_on_subagent', replies[0]?.at ?? null, {
      recentCalls: sumOf(children, (child) => child.recentCalls),
    });
  }
  if (loop && (!isOverdue || isLapInFlight(tail, context))) return { ...loop, recentCalls };
  if (isOverdue)
    return pending[0]
      ? progress('waiting_on_tool', newestAt, { tool: pending[0].tool })
      : progress('waiting_on_model', newestAt);
  const sameFailure = findSameFailure(replies, thresholds);
  return progress(tail.hasReplied ? 'working' : 'starting', null, {
    tool: replies[0]?.calls[0]?.tool ?? null,
    recentCalls,
    ...(sameFailure && { sameFailure }),
  });
}

/** What a run is doing, from its session. A heartbeat shows only that its process lives. */
export function judgeProgress(
  run: { startedAt: number | null; lastHeartbeatAt: number | null; guardedFrom?: number | null },
  session: SessionView,
  clocked: Clocked,
): Progress {
  const { startedAt, lastHeartbeatAt, guardedFrom } = run;
  const context = { ...clocked, guardedFrom };
  if (session === 'unreadable') return progress('unknown', null);
  if (session === 'none' || session.newestAt === null) {
    return startedAt !== null && context.now - startedAt < STARTING_SECONDS
      ? progress('starting', startedAt)
      : progress('unknown', null);
  }
  const { lastSeenAt } = session;
  if (lastSeenAt !== undefined) {
    // Doubt neither ends an alarm nor starts one.
    const last = judgeSession(session, { ...context, now: lastSeenAt });
    const waited = last.state === 'waiting_on_model' ? lastSeenAt - (last.since ?? lastSeenAt) : 0;
    const stands = last.state === 'looping' || waited >= context.thresholds.hungModelSeconds;
    return stands ? { ...last, lastSeenAt } : progress('unknown', null);
  }
  const lastSignAt = Math.max(startedAt ?? 0, lastHeartbeatAt ?? 0, newestIn(session));
  if (lastHeartbeatAt !== null && context.now - lastSignAt >= context.thresholds.frozenSeconds)
    return progress('frozen', lastSignAt);
  const judged = judgeSession(session, context);
  return { ...judged, since: judged.since ?? startedAt };
}
