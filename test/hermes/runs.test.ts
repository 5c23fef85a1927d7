import { join } from 'node:path';
import { expect, it } from 'vitest';
import { reclaimCommand, reconcileCommand } from '@/lib/hermes/pure/commands';
import { unixNow } from '@/test/support/site';
import { NOW, OPERATOR, world } from '@/test/support/world';
import { realHermes } from './hermes';

const runsOf = async (ours, id) => (await ours.service.card('default', id, OPERATOR)).runs;

it('tells apart the endings that Hermes books, and whether it counted them', async () => {
  const ours = world({ hasBoard: false });
  const hermes = await realHermes(ours);
  const ids = await hermes.create(NOW - 900, [{}, {}, {}, {}, {}]);
  await hermes.run([
    ...ids.map((task_id, index) => [NOW - 901, 'start', { task_id, has_pid: index < 4 }]),
    ...[0, 1, 75].map((exit_code, index) => [NOW - 60, 'die', { task_id: ids[index], exit_code }]),
    [NOW - 60, 'reclaim_task', { task_id: ids[3] }],
    [NOW - 60, 'tick', { max_spawn: 0 }],
    [NOW, 'tick', { max_spawn: 0 }],
  ]);

  expect(ours.look().recent).toMatchObject({ silentReclaims: 1, rateLimited: 1, blocks: 0 });
  expect((await Promise.all(ids.map((id) => runsOf(ours, id)))).flat()).toMatchObject([
    { ending: 'protocol_violation', exitCode: 0 },
    { ending: 'crashed', exitCode: 1, counted: true },
    { ending: 'rate_limited', exitCode: 75, counted: false },
    { ending: 'operator', counted: false },
    { ending: 'claim_expired', counted: false },
  ]);
});

it('measures a worker and its subagent from the state.db that Hermes writes', async () => {
  const ours = world({ hasBoard: false });
  const hermes = await realHermes(ours);
  const [task_id] = await hermes.create(null, [{}]);
  const file = join(ours.home.root, 'profiles/coder/state.db');
  const usage = {
    model: 'm',
    input_tokens: 1000,
    output_tokens: 200,
    cache_read_tokens: 30,
    cache_write_tokens: 4,
    api_call_count: 1,
    estimated_cost_usd: 0.25,
    cost_status: 'estimated',
  };
  await hermes.run([
    [null, 'start', { task_id }],
    [null, 'use_model', { file, session: 'main', parent: null, prompt: `work kanban task ${task_id}`, ...usage }],
    [null, 'use_model', { file, session: 'helper', parent: 'main', prompt: 'Look into one part.', ...usage }],
    [null, 'complete_task', { task_id }],
  ]);

  ours.now = unixNow() + 1;
  ours.look();
  expect(await runsOf(ours, task_id)).toMatchObject([{ spend: { tokens: 2468, usd: 0.5, multiplier: 15 } }]);
});

it('offers commands that Hermes’s own parser accepts', async () => {
  const hermes = await realHermes(world({ hasBoard: false }));
  const ids = await hermes.create(NOW, [{}, {}]);
  await hermes.run([
    [NOW, 'start', { task_id: ids[0] }],
    [NOW, 'command', { line: reclaimCommand('default', ids[0]) }],
    [NOW, 'command', { line: reconcileCommand('default', ids, 'reviewer', [`it's $(odd).ts`]) }],
  ]);

  expect(hermes.board.all('SELECT outcome FROM task_runs')).toEqual([{ outcome: 'reclaimed' }]);
  expect(hermes.board.all(`SELECT status, body FROM tasks WHERE assignee = 'reviewer'`)).toEqual([
    { status: 'todo', body: expect.stringContaining(`it's $(odd).ts`) },
  ]);
});
