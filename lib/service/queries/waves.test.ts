import { ending } from '@/lib/demo/sim-endings';
import { decompose, swarm } from '@/lib/demo/sim-waves';
import { foldGraph } from '@/lib/rules/waves/folding';
import { sizeFor } from '@/lib/rules/waves/sizing';
import { usdText } from '@/lib/rules/spend/wording';
import { asking, calling, paidRun } from '@/test/support/stories';
import { DAY, HOUR, NOW, OPERATOR, world } from '@/test/support/world';
import { expect, it } from 'vitest';

const AT = NOW - DAY;
const waves = async (w) => (w.look(), (await w.service.waves({ board: 'default' })).waves);
const view = (w, id) => (w.look(), w.service.wave('default', id));
const finish = (w, ids, tokens = 250_000) =>
  ids.forEach((id) => paidRun(w, AT + HOUR, ending.completed(), tokens, { id }));
const link = (w, parent_id, child_id) => w.board.insert('task_links', { parent_id, child_id });
const madeBy = (w, creator_task_id) => {
  const id = w.board.card('Filed by a worker', AT);
  w.board.event(id, 'created', AT, { creator_task_id });
  return id;
};
function remove({ board }, id) {
  for (const table of ['task_runs', 'task_events', 'task_comments'])
    board.run(`DELETE FROM ${table} WHERE task_id = ?`, id);
  board.run('DELETE FROM task_links WHERE ? IN (parent_id, child_id)', id);
  board.run('DELETE FROM tasks WHERE id = ?', id);
}

it('sums a swarm once, with a root that never ran as $0', async () => {
  const w = world();
  const { root, workers } = swarm(w.board, 'a goal', AT, ['One', 'Two']);
  w.board.comment(root, AT, 'coder', '[swarm:blackboard] {"key": "topology", "value": {"worker_ids": []}}');
  expect(await waves(w)).toMatchObject([
    { root, kind: 'swarm', done: 1, total: 5, usd: 0, tokens: 0, blockedBy: null, isFinished: false },
  ]);
  expect((await w.service.card('default', root, OPERATOR)).runs).toMatchObject([{ spend: { tokens: 0, usd: 0 } }]);
  paidRun(w, AT + 700, ending.wedged, 250_000, { id: workers[0] });
  finish(w, workers);
  expect(await waves(w)).toMatchObject([{ done: 3, usd: 3, lost: { usd: 1 }, measuredMultiplier: 50 }]);
  expect((await w.service.card('default', workers[1], OPERATOR)).wave).toEqual({ root, title: 'Swarm: a goal' });
});

it('keeps two jobs apart that share a parent, and names that parent as what holds both up', async () => {
  const w = world();
  const setUp = asking(w.board, AT);
  const jobs = ['a', 'b'].map((goal) => swarm(w.board, goal, AT, ['One']));
  for (const {
    workers: [id],
  } of jobs) {
    link(w, setUp, id);
    w.board.set(id, { status: 'todo' });
  }
  expect(await waves(w)).toMatchObject(
    Array(2).fill({ total: 4, blockedBy: setUp, blocker: { isOutside: true, action: 'answer', behind: 6 } }),
  );
  expect(await view(w, jobs[0].root)).toMatchObject({
    outside: [{ id: setUp }],
    outlook: null,
    noOutlook: 'needs_person',
  });
});

it('is finished when every member is done or archived, and counts what a dropped one spent', async () => {
  const w = world();
  const first = paidRun(w, AT, ending.wedged, 250_000).id;
  finish(w, [w.board.card('Second', AT, { parents: [first] })]);
  w.board.set(first, { status: 'archived' });
  const open = w.board.card('Older and open', AT - DAY);
  w.board.card('Behind it', AT - DAY, { parents: [open] });
  expect(await waves(w)).toMatchObject([
    { root: open, isFinished: false },
    { root: first, kind: 'linked', done: 1, total: 2, usd: 2, isFinished: true },
  ]);
});

it('drops a deleted member, and holds together without its root', async () => {
  const w = world();
  const root = w.board.card('Split me', AT);
  const parts = decompose(w.board, root, AT, ['One', 'Two', 'Three']);
  remove(w, parts[0]);
  expect(await waves(w)).toMatchObject([{ root, total: 3 }]);
  remove(w, root);
  expect(await view(w, root)).toMatchObject({ kind: 'decomposition', total: 2, title: 'A job whose root was deleted' });
});

it('nests a split card, and unites repeated splits', async () => {
  const w = world();
  const root = w.board.card('Split me', AT);
  const [part] = decompose(w.board, root, AT, ['One', 'Two']);
  decompose(w.board, part, AT, ['Inner']);
  decompose(w.board, root, AT, ['Again']);
  expect(await waves(w)).toMatchObject([{ root, kind: 'decomposition', total: 5 }]);
});

it('reopens for a follow-up, and outlives gc and a restart', async () => {
  const w = world();
  const { id: root } = paidRun(w, AT, ending.completed(), 1000);
  finish(w, [madeBy(w, root)]);
  expect(await waves(w)).toMatchObject([{ root, kind: 'fanout', isFinished: true }]);
  madeBy(w, root);
  w.look();
  w.board.run('DELETE FROM task_events');
  w.shutDown();
  expect(await waves(w)).toMatchObject([{ root, total: 3, isFinished: false }]);
});

it('finds a decomposition by its comment when gc came first', async () => {
  const w = world();
  const root = w.board.card('Split me', AT);
  finish(w, [...decompose(w.board, root, AT, ['One', 'Two']), root]);
  w.board.run('DELETE FROM task_events');
  expect(await waves(w)).toMatchObject([{ root, kind: 'decomposition', total: 3, usd: 3 }]);
});

it('finds a fan-out by verified cards and by the creating session, but not by a chat’s', async () => {
  const w = world();
  const { id: root, session } = paidRun(w, AT, ending.completed(), 1000);
  w.board.card('By session', AT, { session_id: session });
  w.board.event(root, 'completed', AT, { verified_cards: [w.board.card('Verified', AT), 't_gone'] });
  for (const title of ['One', 'Two']) w.board.card(title, AT, { session_id: 'a_chat' });
  paidRun(w, AT, ending.review, 1000);
  expect(await waves(w)).toMatchObject([{ root, kind: 'fanout', total: 3 }]);
});

it('makes sense of cycles of links and of owners', async () => {
  const w = world();
  const a = w.board.card('A', AT, { status: 'todo' });
  link(w, w.board.card('B', AT, { parents: [a] }), a);
  const c = w.board.card('C', AT - 1);
  w.board.event(c, 'created', AT, { creator_task_id: madeBy(w, c) });
  expect(await waves(w)).toMatchObject([
    { root: a, total: 2, blockedBy: a },
    { root: c, total: 2, blockedBy: null },
  ]);
  expect(await view(w, a)).toMatchObject({ outlook: null, longestPath: [] });
  await expect(view(w, 't_none')).rejects.toMatchObject({ status: 404 });
});

it('forgets a link that was taken away, in spend too', async () => {
  const w = world();
  const { id } = paidRun(w, AT, ending.completed(), 1000);
  w.board.card('Second', AT, { parents: [id] });
  const multiplier = async () => (w.look(), (await w.service.card('default', id, OPERATOR)).runs[0].spend.multiplier);
  expect(await multiplier()).toBe(15);
  w.board.run('DELETE FROM task_links');
  expect([await multiplier(), await waves(w)]).toEqual([4, []]);
});

it('names the wave, and what waits, in an incident on a member', () => {
  const w = world();
  const {
    root,
    workers: [id],
  } = swarm(w.board, 'a goal', AT, ['One']);
  w.board.claim(id, NOW - 600);
  w.board.beat(id, NOW);
  calling(w, NOW, { id });
  expect(w.look().conditions).toMatchObject([{ kind: 'looping', wave: { root, title: 'Swarm: a goal' }, behind: 2 }]);
});

it.each([
  [9, null],
  [10, { usd: [4, 4], precedents: 10 }],
])('from %i finished cards estimates %j', async (count, outlook) => {
  const w = world();
  for (let card = 0; card < count; card += 1) paidRun(w, AT, ending.completed(), 250_000);
  const { root, verifier, synthesizer } = swarm(w.board, 'a goal', NOW, ['One', 'Two']);
  const wave = await view(w, root);
  expect(wave).toMatchObject({ outlook, longestPath: [expect.any(String), verifier, synthesizer] });
  for (const seconds of wave.outlook?.seconds ?? []) expect(seconds >= 1800 && seconds <= 1980).toBe(true);
});

it('folds the finished branches of a wave of 500', async () => {
  const w = world();
  let made;
  w.home.together(() => (made = swarm(w.board, 'a goal', AT, Array(497).fill('A part'))));
  w.board.run(
    `UPDATE tasks SET status = 'done' WHERE title = 'A part' AND id NOT IN (?, ?)`,
    ...made.workers.slice(0, 2),
  );
  const { cards, links } = await view(w, made.root);
  const { nodes } = foldGraph(
    cards,
    links.map(({ parent, child }) => [parent, child]),
    new Set(),
  );
  expect(nodes.map(({ cardIds }) => cardIds.length)).toEqual([1, 1, 1, 495, 1, 1]);
});

it('groups a board that takes several steps, with a card that is added meanwhile', async () => {
  const w = world();
  w.look();
  const roots = [];
  w.home.together(() => {
    for (let pair = 0; pair < 2100; pair += 1) {
      roots.push(w.board.card('First', AT));
      w.board.card('Second', AT + 1, { parents: roots.slice(-1) });
    }
  });
  w.pass(11);
  while (w.monitor.board('default').freshness.isCopying) w.monitor.work(0);
  w.monitor.work(0);
  const late = w.board.card('Late', NOW, { parents: [roots[0]] });
  w.look();
  expect((await w.service.waves({ board: 'default' })).total).toBe(2100);
  expect((await w.service.card('default', late, OPERATOR)).wave.root).toBe(roots[0]);
}, 60_000);

it('still counts finished cards as done once they are archived, and dropped ones never', async () => {
  const w = world();
  const { workers } = swarm(w.board, 'a goal', AT, ['One', 'Two']);
  finish(w, workers);
  expect(await waves(w)).toMatchObject([{ done: 3, total: 5 }]);
  w.board.run(`UPDATE tasks SET status = 'archived'`);
  expect(await waves(w)).toMatchObject([
    { done: 3, total: 5, counts: { archived: 5 }, standings: { done: 3, dropped: 2 } },
  ]);
});

it.each([
  ['a loop', 0, true, 'run', 'in trouble'],
  ['a run at risk', 2900, false, 'run', 'in trouble'],
  ['no quiet run', 1000, false, undefined, 'to watch'],
  ['no healthy run', 0, false, undefined, 'running'],
])('is held up by %s', async (_, silent, isLooping, cause, state) => {
  const w = world();
  const { root, workers } = swarm(w.board, 'a goal', NOW - 3000, ['One']);
  const [id] = workers;
  w.board.claim(id, NOW - 3000);
  w.board.beat(id, NOW - silent);
  w.board.renewLease(id, NOW);
  if (!silent) calling(w, NOW, { id, isLooping, age: 3000 });
  const { blocker, blockedBy, states, cards } = await view(w, root);
  expect([blocker?.cause, blockedBy, states]).toEqual([cause, cause ? id : null, { done: 1, [state]: 1, todo: 2 }]);
  expect(cards.find((card) => card.id === id).state).toBe(state);
});

it('is held up by a stalled dispatcher, which is no card’s fault', async () => {
  const w = world();
  swarm(w.board, 'a goal', NOW, ['One', 'Two']);
  expect(await waves(w)).toMatchObject([{ blocker: null, states: { ready: 2 } }]);
  w.pass(HOUR);
  expect(await waves(w)).toMatchObject([
    { blockedBy: null, blocker: { cause: 'dispatcher' }, states: { 'cannot start': 2 } },
  ]);
});

it('is held up by a pause, until that is resumed', async () => {
  const w = world();
  const { root } = swarm(w.board, 'a goal', NOW, ['One']);
  await waves(w);
  const { id } = await w.service.pause({ scope: 'wave', board: 'default', cardId: root, name: 'on call' }, OPERATOR);
  expect(await view(w, root)).toMatchObject({
    blocker: { cause: 'pause', reason: 'paused by on call' },
    noOutlook: 'needs_person',
  });
  await w.service.resume(id, {}, OPERATOR);
  expect(await waves(w)).toMatchObject([{ blocker: null }]);
});

const [PRICED, UNPRICED, IN_PLAN] = [
  undefined,
  { name: 'local', price: null },
  { name: 'plan', price: 0, isInPlan: true },
];

it.each([
  ['$10.00', 6, Array(6).fill(PRICED)],
  ['≥ $5.00', 6, [...Array(3).fill(PRICED), ...Array(3).fill(UNPRICED)]],
  ['unpriced', 6, Array(6).fill(UNPRICED)],
  ['in plan', 6, Array(6).fill(IN_PLAN)],
  ['in plan', 0, Array(2).fill(IN_PLAN)],
])('sizes ten workers as %s from %i cards', async (text, cards, models) => {
  const w = world();
  paidRun(w, NOW - HOUR, ending.completed(), 250_000, { assignee: 'writer' });
  for (const model of models) paidRun(w, NOW - HOUR, ending.completed(), 250_000, { model });
  w.look();
  const { byProfile, sizing, baseline } = await w.service.spend({});
  const size = sizeFor(
    10,
    byProfile.find(({ name }) => name === 'coder'),
    sizing,
    baseline,
  );
  expect([usdText(size), size.cards]).toEqual([text, cards]);
});
