import type { GatewayRecord } from '@/lib/hermes/host/gateway';
import { isRunning } from '@/lib/hermes/pure/gateway-signs';
import { GATEWAY_SILENCE_SECONDS } from '@/lib/hermes/pure/constants';

/** A new gateway writes nothing for its first seconds, and the last sign of the old one may be a beat old. */
const RESTART_SECONDS = 60;

export interface GatewayState {
  state: 'up' | 'starting' | 'hung' | 'stopped' | 'dead';
  lastBeatAt: number | null;
  /** A gateway went so lately that a restart would look the same. */
  mayBeRestarting: boolean;
}

const BEST_FIRST: GatewayState['state'][] = ['up', 'starting', 'hung', 'dead', 'stopped'];

function stateOf(gateway: GatewayRecord, now: number): GatewayState['state'] {
  const { beatAt, startingAt, stoppedAt } = gateway;
  if (!isRunning(gateway, now)) return stoppedAt === null ? 'dead' : 'stopped';
  if (now - (startingAt ?? beatAt ?? now) > GATEWAY_SILENCE_SECONDS) return 'hung';
  return startingAt === null ? 'up' : 'starting';
}

/** Null where it cannot be known: no gateway has left files, or something else has ticked since the last one fell silent. */
export function judgeGateway(gateways: GatewayRecord[], lastTickAt: number | null, now: number): GatewayState | null {
  const isReplaced = ({ lastSignAt }: GatewayRecord): boolean =>
    lastTickAt !== null &&
    (lastSignAt === null
      ? now - lastTickAt <= GATEWAY_SILENCE_SECONDS
      : lastTickAt > lastSignAt + GATEWAY_SILENCE_SECONDS);
  const mayBeRestarting = gateways.some(
    (gateway) => !isRunning(gateway, now) && now - (gateway.lastSignAt ?? 0) <= RESTART_SECONDS,
  );
  const states = gateways.flatMap((gateway) => {
    const state = stateOf(gateway, now);
    return state !== 'up' && isReplaced(gateway) ? [] : [{ state, lastBeatAt: gateway.beatAt, mayBeRestarting }];
  });
  return states.sort((a, b) => BEST_FIRST.indexOf(a.state) - BEST_FIRST.indexOf(b.state))[0] ?? null;
}

/** A gateway is not blamed for what waited before it started, unless it keeps dying and starting again. */
export function freshStartAt(gateways: GatewayRecord[], pid: number | undefined): number | null {
  const gateway = gateways.find((known) => known.pid === pid);
  return gateway && !gateway.followsShortLife ? gateway.startedAt : null;
}
