import { ending } from '@/lib/demo/sim-endings';
import { calling, running } from '@/test/support/stories';
import { NOW, OPERATOR, world } from '@/test/support/world';
import { expect, it } from 'vitest';

it('takes progress and spend from the same session when an earlier worker has started late', async () => {
  const w = world();
  const id = running(w.board, NOW, { age: 100 });
  const state = w.home.state(w.board.row(id).assignee);
  state.spend(state.worker(id, NOW - 98), 1000);
  expect(w.look().running).toMatchObject([{ spend: { tokens: 1000 } }]);

  calling(w, NOW, { id, age: 90, usd: 1 });
  expect(w.look().running).toMatchObject([{ progress: { state: 'looping' }, spend: { tokens: 250_000 } }]);

  w.board.end(id, NOW, ending.completed());
  w.pass(600).look();
  const { runs } = await w.service.card('default', id, OPERATOR);
  expect(runs).toMatchObject([{ spend: { tokens: 250_000, isAmbiguous: true } }]);
});

it('gives each of many runs that start together its own session, though their ids begin alike', () => {
  const w = world();
  const state = w.home.state('coder');
  const ids = ['t_1', 't_12', 't_123', 'job-1', 'job-12'];
  ids.forEach((id, index) => {
    w.board.insert('tasks', { id, title: id, assignee: 'coder', status: 'ready', created_at: NOW - 60 });
    w.board.claim(id, NOW - 10 - index);
    state.spend(state.worker(id, NOW - 9 - index), 1000 * (index + 1));
  });
  const { running: shown } = w.look();
  expect(ids.map((id) => shown.find((card) => card.id === id).spend.tokens)).toEqual([1000, 2000, 3000, 4000, 5000]);
});
