import { ApiError } from '@/lib/contract/errors';
import { simulatedHands } from '@/lib/demo/hands';
import { ending } from '@/lib/demo/sim-endings';
import { runHermes } from '@/lib/hermes/host/program';
import { isAlive } from '@/lib/hermes/host/processes';
import { StoreError } from '@/lib/store/faults';
import { rejectedKey, running } from '@/test/support/stories';
import { NOW, OPERATOR, site, world } from '@/test/support/world';
import { randomLcg } from 'd3-random';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';

const held = (board) => {
  const id = running(board, NOW);
  board.end(id, NOW, ending.scheduled);
  return id;
};
const TO = { profile: 'writer', model: 'small' };
const MOVED = { assignee: 'writer', model_override: 'small' };
const ACTIONS = [
  ['hold a run', (board) => running(board, NOW), { action: 'hold' }, { status: 'scheduled' }],
  ['retry a run', (board) => running(board, NOW), { action: 'retry' }, { status: 'ready' }],
  ['reassign a run', (board) => running(board, NOW), { action: 'reassign', ...TO }, { status: 'ready', ...MOVED }],
  ['hold an idle card', (board) => board.card('Idle', NOW), { action: 'hold' }, { status: 'scheduled' }],
  [
    'reassign a stopped card',
    (board) => rejectedKey(board, NOW - 9),
    { action: 'reassign', ...TO },
    { status: 'ready', ...MOVED },
  ],
  ['release', held, { action: 'release' }, { status: 'ready' }],
  ['nudge', (board) => running(board, NOW), { action: 'nudge' }, { status: 'running' }],
];
/** A failure is a lock for a read or a write, and a refusal for a command. Only a command can time out. */
const FAULTS = ['failure', 'timeout', 'kill'];

/**
 * A world in which every read, write, record, command and signal is a numbered step that can go wrong. A timeout does its work
 * late, after the caller has given up. After a kill, nothing more of that server reaches a file.
 */
function faulty() {
  const state = { faults: new Map(), step: 0, isDead: false, late: [], commands: new Set(), living: new Set() };
  const step =
    (real, failed) =>
    (...given) => {
      const fault = state.faults.get((state.step += 1));
      if (state.isDead || (state.isDead = fault === 'kill')) throw new StoreError('Killed');
      if (fault === 'timeout' && failed.isLate) state.late.push(() => real(...given));
      if (failed.isLate) state.commands.add(state.step);
      return fault ? failed() : real(...given);
    };
  const command = Object.assign(async () => 'It gave no answer', { isLate: true });
  const w = world({
    hands: (own) => {
      const real = simulatedHands([own.board], () => own.now);
      const board = own.monitor.board('default');
      const locked = async () => Promise.reject(new ApiError(503, 'board_locked', 'Locked'));
      board.read = step(board.read.bind(board), locked);
      board.write = step(board.write.bind(board), locked);
      board.record = step(board.record.bind(board), () => {
        throw new StoreError('Locked', 'store_locked');
      });
      return {
        ...real,
        prove: (_, claim) => ({
          worker: state.living.has(claim.cardId) ? { claim, processes: [{ command: null }] } : null,
        }),
        end: step(
          async ({ claim }) => state.living.delete(claim.cardId) || true,
          async () => false,
        ),
        ...Object.fromEntries(
          ['scheduleRun', 'keepRun', 'assign', 'setModel'].map((name) => [name, step(real[name], command)]),
        ),
      };
    },
  });

  /** Returns how many steps it took. */
  async function play([, make, body, wanted], faults) {
    const id = make(w.board);
    if (w.board.row(id).status !== 'blocked' && w.board.row(id).started_at) state.living.add(id);
    const before = w.board.row(id).status;
    w.look();
    Object.assign(state, { faults, step: 0 });
    await w.service.act('default', id, { ...body, note: 'A note' }, OPERATOR).catch(() => undefined);
    const steps = state.step;
    const entry = () => w.monitor.board('default').ledger.audit({ cardId: id })[0];
    const isOpen = () => entry()?.result === 'pending';
    for (let turn = 0; turn < 6 && (turn === 0 || (isOpen() && (body.action !== 'nudge' || turn < 4))); turn += 1) {
      if (state.isDead) w.shutDown();
      state.isDead = false;
      await Promise.all(state.late.splice(0).map((finish) => finish()));
      expect(w.board.row(id).status === 'ready' && state.living.has(id), 'it can start beside its worker').toBe(false);
      w.now += 90;
      const { conditions } = w.look();
      if (isOpen() && body.action !== 'nudge')
        expect(conditions[0]).toMatchObject({ kind: 'unfinished_action', card: { id } });
      await w.control.turn();
    }
    if (state.isDead) w.shutDown();
    Object.assign(state, { faults: new Map(), isDead: false });

    const notes = w.board.all('SELECT body FROM task_comments WHERE task_id = ?', id);
    const where = JSON.stringify([...faults]);
    if (!entry() || entry().result === 'refused') expect([w.board.row(id).status, notes], where).toEqual([before, []]);
    else {
      expect([w.board.row(id), notes], where).toMatchObject([wanted, [{ body: 'A note' }]]);
      expect([entry().result, state.living.has(id)], where).toEqual(
        body.action === 'nudge' ? ['pending', true] : ['done', false],
      );
    }
    w.board.run('DELETE FROM tasks WHERE id = ?', id);
    w.now = NOW;
    w.look();
    await w.control.turn();
    return steps;
  }
  return { w, state, play };
}

it.each(ACTIONS)(
  'to %s ends as asked, with its note once, whatever goes wrong at whichever step',
  async (...action) => {
    const { play, state } = faulty();
    const steps = await play(action, new Map());
    const commands = [...state.commands];
    expect(steps).toBeGreaterThan(3);
    for (let at = 1; at <= steps; at += 1)
      for (const fault of FAULTS)
        if (fault !== 'timeout' || commands.includes(at)) await play(action, new Map([[at, fault]]));

    const random = randomLcg(23);
    const pick = (count) => Math.floor(random() * count);
    for (let round = 0; round < 5; round += 1)
      await play(action, new Map([0, 1, 2].map((pass) => [1 + pick(steps * (1 + pass)), FAULTS[pick(FAULTS.length)]])));
  },
);

it('a reassignment whose end could not be saved is not made again over a later one', async () => {
  const { w, state, play } = faulty();
  const action = [
    '',
    (board) => board.card('Idle', NOW),
    { action: 'reassign', profile: 'writer' },
    { assignee: 'writer' },
  ];
  const steps = await play(action, new Map());
  const id = w.board.card('Idle', NOW);
  w.look();
  Object.assign(state, { step: 0, faults: new Map([[steps, 'failure']]) });
  await w.service.act('default', id, { ...action[2], note: 'A note' }, OPERATOR);
  expect(w.service.audit('default', OPERATOR).entries[0].result).toBe('pending');
  await simulatedHands([w.board], () => NOW).assign(w.board, id, 'reviewer');
  w.shutDown();
  w.look();
  await w.control.turn();
  expect([w.board.row(id).assignee, w.service.audit('default', OPERATOR).entries[0].result]).toEqual([
    'reviewer',
    'done',
  ]);
});

it.runIf(process.platform === 'linux')('giving up on a wrapper script ends the slow hermes behind it', async () => {
  const file = join(site().folder, 'pid');
  const wrapper = ['/bin/sh', '-c', `sleep 600 & echo $! > ${file}; wait`];
  expect(await runHermes(wrapper, [], process.env, {}, '', 2000)).toMatchObject({
    isOk: false,
    complaint: 'it gave no answer in 2 s',
  });
  await expect.poll(() => isAlive(Number(readFileSync(file, 'utf8')))).toBe(false);
});
