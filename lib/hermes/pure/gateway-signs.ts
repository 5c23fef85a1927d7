import type { GatewayRecord } from '@/lib/hermes/host/gateway';
import { GATEWAY_SILENCE_SECONDS } from './constants';

/** A fresh sign outranks a missing pid, which may only be in another container. */
export function isRunning({ isAlive, hasDied, beatAt, startingAt, stoppedAt }: GatewayRecord, now: number): boolean {
  const signAt = startingAt ?? beatAt;
  return isAlive || (!hasDied && stoppedAt === null && signAt !== null && now - signAt <= GATEWAY_SILENCE_SECONDS);
}
