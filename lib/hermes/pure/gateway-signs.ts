import type { GatewayRecord } from '@/lib/hermes/host/gateway';

/** A gateway beats every 30 s. */
export const GATEWAY_SILENCE_SECONDS = 150;

/** A fresh sign outranks a missing pid, which may only be in another container. */
export function isRunning({ isAlive, hasDied, beatAt, startingAt, stoppedAt }: GatewayRecord, now: number): boolean {
  const signAt = startingAt ?? beatAt;
  return isAlive || (!hasDied && stoppedAt === null && signAt !== null && now - signAt <= GATEWAY_SILENCE_SECONDS);
}
