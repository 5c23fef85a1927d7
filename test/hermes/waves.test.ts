import { DAY, NOW, world } from '@/test/support/world';
import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { realHermes } from './hermes';

it('groups the swarm and the decomposition that Hermes builds, before its gc and after', async () => {
  const ours = world({ hasBoard: false });
  const hermes = await realHermes(ours);
  const at = NOW - 40 * DAY;
  const made = await hermes.call(at, 'swarm', { goal: 'Compare queues', titles: ['One', 'Two', 'Three'] });
  const [root] = await hermes.create(at + 1, [{ triage: true }]);
  const children = [
    { title: 'First', assignee: 'coder' },
    { title: 'Second', assignee: 'coder', parents: [0] },
  ];
  const parts = await hermes.call(at + 1, 'decompose_triage_task', {
    task_id: root,
    root_assignee: 'coder',
    author: 'auto-decomposer',
    children,
  });
  const [stopped] = made.worker_ids;
  await hermes.run([
    [at + 2, 'start', { task_id: stopped }],
    [at + 3, 'block_task', { task_id: stopped, reason: 'Which queue?' }],
  ]);
  for (const task_id of [...parts, root])
    await hermes.run([
      [at + 4, 'start', { task_id }],
      [at + 9, 'complete_task', { task_id, summary: 'Done.' }],
    ]);

  const check = async () => {
    ours.look();
    expect((await ours.service.waves({})).waves).toMatchObject([
      { root: made.root_id, kind: 'swarm', done: 1, total: 6, blockedBy: stopped },
      { root, kind: 'decomposition', done: 3, total: 3, blockedBy: null },
    ]);
    const idsOf = async (id) => (await ours.service.wave('default', id)).cards.map((card) => card.id);
    expect(await idsOf(made.root_id)).toEqual([
      made.root_id,
      ...made.worker_ids,
      made.verifier_id,
      made.synthesizer_id,
    ]);
    expect(await idsOf(root)).toEqual([root, ...parts]);
  };
  await check();
  expect(await hermes.call(NOW, 'gc_events')).toBeGreaterThan(0);
  ours.shutDown();
  rmSync(ours.dataDir, { recursive: true });
  await check();
});
