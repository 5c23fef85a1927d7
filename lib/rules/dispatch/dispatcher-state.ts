import type { Activity, LiveCard } from '@/lib/hermes/facts';
import { PULL_REQUEST_HOLD_SECONDS, RECENT_SUCCESS_SECONDS } from '@/lib/hermes/pure/constants';
import type { RuleContext } from '@/lib/rules/context';
import { isPresent } from '@/lib/util/collections';
import { plural } from '@/lib/util/format';
import { freshStartAt, judgeGateway, type GatewayState } from './gateway';
import { profileFor } from './obstacles';

export const DISPATCHER_STATUSES = [
  'working',
  'at_capacity',
  'idle',
  'paused',
  'stalled',
  'down',
  'off',
  'short_of_memory',
  'bad_config',
] as const;
export type DispatcherStatus = (typeof DISPATCHER_STATUSES)[number];

export interface DispatcherState {
  state: DispatcherStatus;
  sentence: string;
  /** When a stall began. */
  since: number | null;
  lastTickAt: number | null;
  gateway: GatewayState | null;
  /** Cards that only the dispatcher keeps from starting. */
  startable: number;
}

const GATEWAY_FAULTS: Partial<Record<GatewayState['state'], string>> = {
  hung: 'Hermes’s gateway is running, but has stopped beating. Restart it: hermes gateway restart.',
  stopped: 'Hermes’s gateway was stopped. Start it: hermes gateway start.',
  dead: 'Hermes’s gateway has died. Start it: hermes gateway start.',
};

/** The home's other boards, with which some releases share the worker cap. */
export interface Elsewhere {
  running: number;
  runEnds: () => number[];
}

export interface DispatcherEvidence {
  activity: Activity;
  running: LiveCard[];
  /** Running cards that no gateway can be holding, so every tick must act on a lapsed lease. */
  unreserved: LiveCard[];
  /** Waiting cards with no reason of their own. */
  startable: LiveCard[];
  elsewhere: Elsewhere;
  lastPausedAt: number | null;
}

/** A slow tick on a busy host is not a stall. */
const SHORTEST_STALL_SECONDS = 300;

interface Cap {
  limit: number;
  used: number;
  isShared: boolean;
  whenFull: string;
}

function capsOn(card: LiveCard | null, { running, elsewhere }: DispatcherEvidence, context: RuleContext): Cap[] {
  const { release, settings } = context;
  const { maxSpawn, maxInProgress, maxPerProfile } = settings;
  const profile = card && profileFor(card, context);
  const cap = (whose: string, limit: number, used: number = running.length): Cap => ({
    limit,
    used,
    isShared: false,
    whenFull: `${whose} cap of ${plural(limit, 'worker')} is full`,
  });
  return [
    maxInProgress !== null && {
      ...cap('the', maxInProgress, running.length + (release.sharesCapAcrossBoards ? elsewhere.running : 0)),
      isShared: release.sharesCapAcrossBoards,
    },
    maxSpawn !== null && cap('the board’s', maxSpawn),
    // With both caps set, 0.19 subtracts the running cards twice.
    !release.countsCapsApart &&
      maxSpawn !== null &&
      maxInProgress !== null && {
        ...cap('the', Math.ceil(maxInProgress / 2)),
        whenFull: 'max_spawn and max_in_progress together leave no room',
      },
    profile !== null &&
      maxPerProfile !== null &&
      cap(`${profile}’s`, maxPerProfile, running.filter(({ assignee }) => assignee === profile).length),
  ].filter(isPresent);
}

/** The cap that leaves no room for this card, in words, or null if there is room. */
export function fullCapFor(card: LiveCard | null, evidence: DispatcherEvidence, context: RuleContext): string | null {
  return capsOn(card, evidence, context).find(({ limit, used }) => used >= limit)?.whenFull ?? null;
}

/** A cap with three free places cannot have been full since the third-last run ended. */
function lastFullAt({ limit, used, isShared }: Cap, { activity, elsewhere }: DispatcherEvidence): number | undefined {
  const ends = isShared ? [...activity.runEnds, ...elsewhere.runEnds()] : activity.runEnds;
  return ends.toSorted((a, b) => b - a)[limit - used - 1];
}

/** The moment from which any tick should have started this card. */
function startableSince(card: LiveCard, evidence: DispatcherEvidence, context: RuleContext): number {
  const { runs, lastMovedAt, pullRequestAt, unliftedSuccessAt } = card.details;
  const [latest] = runs;
  const hadCooldown = latest?.outcome === 'rate_limited' || latest?.hostRefusedLaunch;
  const moments = [
    lastMovedAt ?? card.createdAt ?? context.now,
    latest?.endedAt && latest.endedAt + (hadCooldown ? context.settings.cooldownSeconds : 0),
    pullRequestAt && pullRequestAt + PULL_REQUEST_HOLD_SECONDS,
    unliftedSuccessAt && unliftedSuccessAt + RECENT_SUCCESS_SECONDS,
    ...capsOn(card, evidence, context).map((cap) => lastFullAt(cap, evidence)),
  ];
  return Math.max(...moments.filter(isPresent));
}

const earliest = (times: number[]): number => times.reduce((a, b) => Math.min(a, b), Infinity);

/** Nothing on disk records a tick, so this is judged only by what a tick would have changed. */
export function judgeDispatcher(evidence: DispatcherEvidence, context: RuleContext): DispatcherState {
  const { now, settings, config, release } = context;
  const { lastTickAt } = evidence.activity;
  const gateway = judgeGateway(config.gateways, lastTickAt, now);
  const gatewayFault = gateway && GATEWAY_FAULTS[gateway.state];
  const patience = Math.max(SHORTEST_STALL_SECONDS, 3 * settings.intervalSeconds);
  const hasTickedLately = lastTickAt !== null && now - lastTickAt <= patience;
  const result = (state: DispatcherStatus, sentence: string, since: number | null = null): DispatcherState => ({
    state,
    sentence,
    since,
    lastTickAt,
    gateway,
    startable: evidence.startable.length,
  });
  if (config.isPaused) return result('paused', 'Hermes is paused: nothing is started or reclaimed.');

  if (!config.dispatchesInGateway && !hasTickedLately) {
    return result('off', 'Dispatch is switched off by kanban.dispatch_in_gateway, and nothing else has ticked lately.');
  }

  const startedAt = freshStartAt(config.gateways, config.dispatching?.pid);
  const readyAt = startedAt !== null && gateway?.state === 'starting' ? now : startedAt;
  const excusedUntil = Math.max(lastTickAt ?? 0, evidence.lastPausedAt ?? 0, readyAt ?? 0);
  const lapsedAt = Math.max(excusedUntil, earliest(evidence.unreserved.flatMap((card) => card.claimExpires ?? [])));
  if (now - lapsedAt > 2 * settings.intervalSeconds) {
    return result('stalled', gatewayFault ?? 'A lease has lapsed, and no tick has renewed or reclaimed it.', lapsedAt);
  }
  if (config.syntaxError && release.needsValidConfig)
    return result('bad_config', 'Hermes starts no card while its config.yaml does not parse.');
  if (config.isShortOfMemory && !gatewayFault) {
    return result('short_of_memory', 'Hermes starts no card while the host has under 5% or 64 MiB of its memory free.');
  }
  const withRoom = evidence.startable.filter((card) => card.status !== 'todo' && !fullCapFor(card, evidence, context));
  const waitingSince = Math.max(
    excusedUntil,
    earliest(withRoom.map((card) => startableSince(card, evidence, context))),
  );
  if (now - waitingSince > patience)
    return result('stalled', gatewayFault ?? 'A card could start, and no tick has started it.', waitingSince);
  if (gatewayFault) return result('down', gatewayFault, gateway?.lastBeatAt);
  if (gateway?.state === 'starting') return result('idle', 'Hermes’s gateway is starting, and has not ticked yet.');

  const fullCap = fullCapFor(withRoom.length ? null : (evidence.startable[0] ?? null), evidence, context);
  if (fullCap) return result('at_capacity', `No card can start, because ${fullCap}.`);
  return hasTickedLately
    ? result('working', 'It has acted on this board in the last few minutes.')
    : result('idle', 'Nothing has needed a tick lately, and an idle tick leaves no trace.');
}
