import { ending } from '@/lib/demo/sim-endings';
import { asking, ended, paidRun, running } from '@/test/support/stories';
import { HOUR, NOW, world } from '@/test/support/world';
import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';

it('follows replaced settings with no time passing', () => {
  const w = world();
  paidRun(w, NOW - HOUR, ending.completed(), 1000);
  const pruned = running(w.board, NOW - 900);
  w.board.end(pruned, NOW - 890, ending.exit(1));
  expect(w.look()).toMatchObject({ budgets: [], today: { finished: 1 }, estimates: { lost: { x4: 60_000 } } });

  // Midnight there is now.
  const timeZone = 'America/Los_Angeles';
  w.policy = { ...w.policy, timeZone, chatTokens: 100, budgets: [{ board: null, unit: 'tokens', limit: 500 }] };
  w.monitor.board('default').refresh();
  expect(w.glance()).toMatchObject({
    budgets: [{ share: 2 }],
    today: { finished: 0 },
    estimates: { lost: { x4: 400 } },
  });
});

it('rebuilds a board with no open card as soon as the settings are replaced', () => {
  const w = world();
  ended(w.board, NOW - HOUR, ending.completed());
  w.look();
  const heard = [];
  w.monitor.subscribe({ onSnapshot: ({ estimates }) => heard.push(estimates), onBoardsChanged: () => undefined });
  w.policy = { ...w.policy, chatTokens: 100 };
  w.pass(1);
  expect(heard).toMatchObject([{ chatTokens: 100 }]);
});

it('goes on checking one board’s pids when another’s prove to be foreign', () => {
  const w = world();
  const contained = w.home.board('contained');
  const [, id] = [w.board, contained].map((board) => running(board, NOW, { claimer: { pid: spawnSync('true').pid } }));
  w.look('contained');
  contained.beat(id, (w.now += 30));
  expect(w.look('contained').running[0].notes).toEqual(['pid_unchecked']);
  expect(w.look().running[0].notes).toEqual(['dead_pid']);
});

it.each([
  [20, 3],
  [21, 60],
])('among %i boards, rebuilds one where nothing runs every %i s, and at once after a commit', (boards, seconds) => {
  const w = world();
  running(w.board, NOW);
  const [resting] = Array.from({ length: boards - 1 }, (_, index) => w.home.board(`board-${index}`));
  asking(resting, NOW - HOUR);
  w.look();
  const [busy, quiet] = ['default', 'board-0'].map((slug) => w.monitor.boards.find((board) => board.slug === slug));
  const agesAfter = (passed) => {
    w.pass(passed);
    while (w.monitor.turn());
    return [busy, quiet].map(({ state }) => w.now - state.snapshot.now);
  };
  expect(agesAfter(60)).toEqual([0, 0]);
  expect(agesAfter(seconds - 1)).toEqual([seconds === 3 ? 2 : 0, seconds - 1]);
  expect(agesAfter(1)[1]).toBe(0);
  asking(resting, w.now);
  agesAfter(0);
  expect(quiet.state.snapshot.blockedTotal).toBe(2);
});

it.each([
  ['ends', (board, id) => board.end(id, NOW, ending.completed())],
  [
    'is deleted with no event',
    (board, id) =>
      ['tasks WHERE id', 'task_runs WHERE task_id'].forEach((rows) =>
        board.db.prepare(`DELETE FROM ${rows} = ?`).run(id),
      ),
  ],
])('has a run that %s among heartbeats in the ledger at once', (_, finish) => {
  const w = world();
  const [beating, other] = [running(w.board, NOW - 60), running(w.board, NOW - 60)];
  w.look();
  const going = () => w.monitor.board('default').ledger.goingRuns().length;
  w.board.beat(beating, NOW);
  expect(going()).toBe(2);
  w.board.beat(beating, NOW);
  finish(w.board, other);
  expect(going()).toBe(1);
});
