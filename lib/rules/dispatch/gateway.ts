import type { GatewayRecord } from '@/lib/hermes/host/gateway';

/** A gateway beats every 30 s. */
const GATEWAY_SILENCE_SECONDS = 150;

export interface GatewayState {
  state: 'up' | 'hung' | 'stopped' | 'dead';
  lastBeatAt: number | null;
}

const BEST_FIRST: GatewayState['state'][] = ['up', 'hung', 'dead', 'stopped'];

/** A fresh beat outranks a missing pid, which may only be in another container. */
function stateOf({ isAlive, hasDied, beatAt, stoppedAt }: GatewayRecord, now: number): GatewayState['state'] {
  const isBeating = beatAt !== null && now - beatAt <= GATEWAY_SILENCE_SECONDS;
  if (isAlive) return isBeating || beatAt === null ? 'up' : 'hung';
  if (stoppedAt !== null && stoppedAt >= (beatAt ?? 0)) return 'stopped';
  return isBeating && !hasDied ? 'up' : 'dead';
}

/** Null where it cannot be known: no gateway has left files, or something else has ticked since the last one fell silent. */
export function judgeGateway(gateways: GatewayRecord[], lastTickAt: number | null, now: number): GatewayState | null {
  const isReplaced = ({ lastSignAt }: GatewayRecord): boolean =>
    lastTickAt !== null &&
    (lastSignAt === null
      ? now - lastTickAt <= GATEWAY_SILENCE_SECONDS
      : lastTickAt > lastSignAt + GATEWAY_SILENCE_SECONDS);
  const states = gateways.flatMap((gateway) => {
    const state = stateOf(gateway, now);
    return state !== 'up' && isReplaced(gateway) ? [] : [{ state, lastBeatAt: gateway.beatAt }];
  });
  return states.sort((a, b) => BEST_FIRST.indexOf(a.state) - BEST_FIRST.indexOf(b.state))[0] ?? null;
}
