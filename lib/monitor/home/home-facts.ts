import type { LiveCard } from '@/lib/hermes/facts';
import { readDispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import type { Environment } from '@/lib/hermes/host/home';
import { nowOf } from '@/lib/monitor/clock';
import { newestClaimer } from '@/lib/rules/dispatch/in-force';
import { unlessStoreFails } from '@/lib/store/faults';
import { keepGatewayStarts, readGatewayStarts } from '@/lib/store/gateway-starts';
import type { World } from './world';

export type HomeFacts = Pick<World, 'config' | 'pausedSince'>;

/** Hermes's settings, gateways and pause, given the cards of every board and the last reading. */
export function readHomeFacts(
  { home, store, clock }: Pick<World, 'home' | 'store' | 'clock'>,
  env: Environment,
  cards: LiveCard[],
  before?: HomeFacts,
): HomeFacts {
  const now = nowOf(clock);
  const config = readDispatcherConfig(home, env, {
    now,
    before: before?.config,
    claimerPid: newestClaimer(cards),
    recall: () => unlessStoreFails(() => readGatewayStarts(store), []),
  });
  unlessStoreFails(() => keepGatewayStarts(store, [...config.gateways, ...config.idleGateways]), undefined);
  return { config, pausedSince: config.isPaused ? (before?.pausedSince ?? now) : null };
}
