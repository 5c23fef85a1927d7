// What each gateway read as it started. Once config.yaml has been edited, no file of Hermes's says.
import type { GatewayStart } from '@/lib/hermes/host/dispatcher-config';
import type { StartSettings } from '@/lib/hermes/host/start-settings';
import { peek, type Readable } from './peek';
import type { Store } from './store';

export function readGatewayStarts(store: Readable): GatewayStart[] {
  return store
    .all<{ folder: string; identity: string; settings: string }>(
      'SELECT folder, identity, settings FROM gateway_starts WHERE json_valid(settings)',
    )
    .map(({ settings, ...gateway }) => ({ ...gateway, startedWith: JSON.parse(settings) as StartSettings }));
}

export const peekGatewayStarts = (dataDir: string): GatewayStart[] =>
  peek(dataDir, 'gateway_starts', readGatewayStarts) ?? [];

/** Writes only for a gateway that is new, which replaces the last one of its folder. */
export function keepGatewayStarts(store: Store, gateways: GatewayStart[]): void {
  for (const { folder, identity, startedWith } of gateways) {
    const row = [folder, identity, JSON.stringify(startedWith)];
    const keptSql = 'SELECT 1 FROM gateway_starts WHERE folder = ? AND identity = ? AND settings = ?';
    if (startedWith && !store.get(keptSql, ...row))
      store.write(() => store.run('REPLACE INTO gateway_starts VALUES (?, ?, ?)', ...row));
  }
}
