import { resolveHome } from '@/lib/hermes/host/home';
import { realHands } from '@/lib/hermes/write/hands';
import { unixNow } from '@/lib/monitor/clock';
import { envIn } from '@/test/support/launch';
import { HOUR, MINUTE, OPERATOR, world } from '@/test/support/world';
import { dirname, join } from 'node:path';
import { expect, inject, it } from 'vitest';
import { realHermes, ticks } from './hermes';

it('a run that the real hermes command has kept survives the ticks that take its twin', async () => {
  const program = () => [join(dirname(inject('python')), 'hermes')];
  const hands = (own) => realHands(resolveHome({ home: own.home.root }, {}), program, envIn(own.folder));
  const w = world({ hasBoard: false, hands });
  const now = (w.now = unixNow());
  const hermes = await realHermes(w);
  const cards = await hermes.create(now - 5 * HOUR, [{}, {}]);
  await hermes.run(
    cards.flatMap((task_id) => [
      [now - 5 * HOUR, 'start', { task_id }],
      [now - 58 * MINUTE, 'beat', { task_id }],
    ]),
  );
  expect(w.look().running.map(({ risk }) => risk.level)).toEqual(['at_risk', 'at_risk']);

  const [kept, twin] = cards;
  const board = w.monitor.board('default');
  await hands(w).keepRun(board, twin, 99, 'a wrong pin');
  expect(await w.service.act('default', kept, { action: 'keep', name: '--on call' }, OPERATOR)).toMatchObject({
    result: 'done',
  });
  await hermes.run(ticks(now, now + 55 * MINUTE, 60, { stale_timeout_seconds: 4 * HOUR, max_spawn: 0 }));

  const outcomeOf = (id) => hermes.board.all('SELECT outcome FROM task_runs WHERE task_id = ?', id)[0].outcome;
  expect([outcomeOf(kept), outcomeOf(twin)]).toEqual([null, expect.stringMatching(/stale|reclaimed/)]);
  w.now = now + 55 * MINUTE;
  expect(w.look().running).toMatchObject([{ id: kept, kept: { by: '--on call' }, lastHeartbeatAt: now - 58 * MINUTE }]);
});
