import { runLook } from '@/components/ui/states';
import { ending } from '@/lib/demo/sim-endings';
import { asking, attempt, ended, rejectedKey, running } from '@/test/support/stories';
import { HOUR, NOW, OPERATOR, world } from '@/test/support/world';
import { expect, it } from 'vitest';
import { stopConditionKey } from './cards';

const killed = { outcome: 'crashed', event: 'crashed', error: 'pid 7 killed by signal 9', isFailure: true };
const conditionOf = (w, kind) => w.look().conditions.find((own) => own.kind === kind);

it.each([
  ['lost_together', '3 runs were lost together', killed],
  ['silent_reclaim', '3 runs were silently reclaimed in the last hour', ending.stale],
])('%s opens the runs that it counts, and no others', async (kind, text, how) => {
  const w = world();
  ended(w.board, NOW - HOUR, how);
  const own = [630, 620, 610].map((ago) => ended(w.board, NOW - ago, how));
  for (const ago of [900, 615, 100]) ended(w.board, NOW - ago, ending.exit(1));
  const condition = conditionOf(w, kind);
  const { ids, since } = condition.runs;
  const { runs } = await w.service.runs({ board: 'default', runs: ids.join(), since });
  expect([condition.text, runs.map(({ cardId }) => cardId)]).toEqual([text, own.toReversed()]);
});

it('lists only the waiting cards that an incident counts', () => {
  const w = world();
  const unassigned = [1, 2].map(() => w.board.card('Nobody’s', NOW - HOUR, { assignee: null }));
  const limited = w.board.card('Turned away', NOW - HOUR);
  for (let ago = 3000; ago >= 0; ago -= 300) attempt(w.board, limited, NOW - ago, ending.exit(75));
  w.board.card('Just waiting', NOW);
  const idsOf = (kind) => conditionOf(w, kind).cards.listed.map(({ id }) => id);
  expect([idsOf('unassigned').sort(), idsOf('rate_limit')]).toEqual([unassigned.sort(), [limited]]);
});

it('makes one incident of a warning that three runs share, and none of healthy runs', () => {
  const w = world();
  const goQuiet = () => running(w.board, NOW, { age: HOUR, silent: 700 });
  running(w.board, NOW);
  const quiet = [goQuiet(), goQuiet()];
  expect(w.look().conditions).toMatchObject([{ card: {} }, { card: {} }]);
  for (const total of [3, 14]) {
    while (quiet.length < total) quiet.push(goQuiet());
    const { conditions } = w.look();
    expect(conditions).toMatchObject([{ severity: 'watch', text: `${total} runs have gone quiet`, cards: { total } }]);
    expect(conditions[0].cards.listed.map(({ id }) => id).sort()).toEqual(quiet.toSorted());
  }
});

it('leaves each run that is about to be lost its own row, where it can be kept', () => {
  const w = world();
  const ids = [1, 2, 3].map(() => running(w.board, NOW, { age: HOUR, silent: 3000 }));
  expect(
    w
      .look()
      .conditions.map(({ card }) => card.id)
      .sort(),
  ).toEqual(ids.sort());
});

it('finds each stop’s own cards in triage', () => {
  const w = world();
  for (const assignee of ['coder', 'writer']) asking(w.board, NOW - 60, 'Which?', { assignee });
  rejectedKey(w.board, NOW - 60);
  const stops = w.look().conditions.filter(({ stop }) => stop);
  const cards = w.service.triage('default', OPERATOR).groups.flatMap((group) => group.cards);
  const opened = (key) => cards.filter((card) => stopConditionKey(card) === key).length;
  expect(stops.map(({ key, stop }) => [stop.cards, opened(key)])).toEqual([
    [1, 1],
    [2, 2],
  ]);
});

it('puts a run that never beat where its deadline belongs, and never calls it beating', () => {
  const w = world();
  const healthy = [900, 800].map((age) => running(w.board, NOW, { age }));
  const unheard = running(w.board, NOW, { age: 180, silent: null, claimer: { pid: null } });
  const fresh = running(w.board, NOW, { age: 179, silent: null });
  expect(w.look().headline).toBe('Nothing needs you: 4 runs are going, though 2 have sent no heartbeat yet.');
  const quiet = running(w.board, NOW, { age: HOUR, silent: 1000 });
  w.board.set(unheard, { worker_pid: null, claim_expires: NOW + 720 });
  const order = () => w.look().running.map(({ id }) => id);
  expect(order()).toEqual([unheard, quiet, ...healthy, fresh]);
  expect(runLook(w.glance().running[0])).toMatchObject({ word: 'No beat yet', tone: 'unknown' });
  w.board.beat(healthy[0], NOW + 1);
  expect(order()).toEqual([unheard, quiet, ...healthy, fresh]);
});

it('charts a question apart from a handoff, and neither as lost', async () => {
  const w = world();
  asking(w.board, NOW - 60);
  ended(w.board, NOW - 60, ending.review);
  w.look();
  const { buckets, counts } = await w.service.history('default', {});
  expect(buckets.filter(({ waiting }) => waiting)).toMatchObject([{ waiting: 1, handed_off: 1 }]);
  expect(counts.lostRuns).toBe(0);
});
