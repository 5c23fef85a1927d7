import { ending } from '@/lib/demo/sim-endings';
import { ended, running } from '@/test/support/stories';
import { HOUR, NOW, world } from '@/test/support/world';
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { doctor } from './doctor';
import { resolveOptions } from '@/lib/settings/options';

vi.mock('./set-up-checks', () => ({ setUpChecks: async () => [] }));

async function reportOn(w) {
  const printed = vi.spyOn(console, 'log').mockImplementation(() => undefined);
  await doctor(resolveOptions({ home: w.home.root, dataDir: w.dataDir, now: NOW }, {}));
  const report = printed.mock.calls.join('\n');
  printed.mockRestore();
  return report;
}

it('tells the self-check once, with what the server watched and what it missed', async () => {
  const w = world();
  const id = running(w.board, NOW, { max_runtime_seconds: 600 + HOUR });
  w.look();
  w.board.end(id, NOW, ending.timedOut);
  w.look();
  w.shutDown();
  ended(w.board, NOW - 60, { outcome: 'evicted', event: 'status', status: 'done' });
  const report = await reportOn(w);
  expect(report.match(/did not do what/g)).toHaveLength(1);
  expect(report).toMatch(/its runtime cap, 1h sooner than forecast.*“evicted”.*assumes Hermes 0\.21\.4 or newer/);

  w.board.event(id, 'owner_admitted', NOW, {}, 1);
  expect(await reportOn(w)).toContain('assumes Hermes 0.23 or newer');
});

it('knows what the gateway read before config.yaml was edited', async () => {
  const w = world({ kanban: { dispatch_stale_timeout_seconds: 7200 } });
  const date = (file, at) => utimesSync(join(w.home.root, file), at, at);
  w.home.gateway(NOW, { startedAt: NOW - HOUR });
  date('config.yaml', NOW - HOUR - 1);
  date('gateway.pid', NOW - HOUR);
  w.look();
  w.shutDown();
  expect(await reportOn(w)).not.toContain('config_not_in_force');
  w.home.configure({ dispatch_stale_timeout_seconds: 600 });
  date('config.yaml', NOW);
  expect(await reportOn(w)).toContain('dispatch_stale_timeout_seconds was changed');
});
