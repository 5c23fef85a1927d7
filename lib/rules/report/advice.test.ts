import { ending } from '@/lib/demo/sim-endings';
import { attempt, ended, paidRun } from '@/test/support/stories';
import { DAY, HOUR, NOW, OPERATOR, world } from '@/test/support/world';
import { expect, it } from 'vitest';

const START = NOW - DAY + HOUR;
const OUT_OF_TURNS = { ...ending.timedOut, error: 'Iteration budget exhausted (90/90)' };
const CHEAP = { name: 'model-small', price: 2 };
const times = (count, make) => Array.from({ length: count }, (_, index) => make(START + index * HOUR));

/** Each piece's change, and how many runs its evidence opens. */
async function adviceOn(w) {
  w.look();
  const { advice } = await w.service.report({}, OPERATOR);
  return Promise.all(
    advice.map(async ({ board, change, runIds, evidence }) => {
      const { total } = await w.service.runs({ board, runs: runIds.join(',') });
      expect(evidence).toContain(`${total} runs`);
      return [change, total];
    }),
  );
}

function capped({ board }, how, count, retrySeconds, cells = {}) {
  times(count, (at) => {
    const id = ended(board, at, how, { seconds: 600, ...cells });
    if (retrySeconds) attempt(board, id, at + 1000, ending.completed(), retrySeconds);
  });
}

it.each([
  ['three that then finish', 3, 300, true],
  ['only two', 2, 300, false],
  ['stuck runs, whose retries were quick', 3, 299, false],
  ['cards that never finish', 3, 0, false],
])('a cap that ended %s', async (_, count, retrySeconds, isAdvised) => {
  const w = world();
  capped(w, ending.timedOut, count, retrySeconds);
  capped(w, OUT_OF_TURNS, count, retrySeconds, { assignee: 'writer' });
  const advised = [
    ['--max-runtime 20m', 3],
    ['hermes -p writer config set agent.max_turns 180', 3],
  ];
  expect(await adviceOn(w)).toEqual(isAdvised ? advised : []);
});

it.each([
  [91, 1],
  [92, 0],
])('a later run of %i calls leaves %i pieces on a turn cap of 90', async (calls, pieces) => {
  const w = world();
  capped(w, OUT_OF_TURNS, 3, 600);
  const { state, session } = paidRun(w, NOW - HOUR, ending.completed(), 1000);
  state.run('UPDATE sessions SET api_call_count = ? WHERE id = ?', calls, session);
  expect(await adviceOn(w)).toHaveLength(pieces);
});

it.each([
  ['worked unheard', {}, true],
  ['were only two', { count: 2 }, false],
  ['hung before any call', { tokens: 0 }, false],
  ['beat, and then fell silent', { beats: true }, false],
  ['are kept already', { keeps: true }, false],
])('reclaimed runs that %s', async (_, { count = 3, tokens = 1000, beats, keeps }, isAdvised) => {
  const w = world({ policy: { guardrails: { profiles: new Map(), keeps } } });
  times(count, (at) => paidRun(w, at, ending.stale, tokens));
  if (beats) w.board.run('UPDATE task_runs SET last_heartbeat_at = started_at + 1');
  expect(await adviceOn(w)).toEqual(isAdvised ? [['guardrails: { keep: true }', 3]] : []);
});

it.each([
  ['loses more than it saves', 7, ending.exit(0), true],
  ['is not yet a fifth dearer', 6, ending.exit(0), false],
  ['was only rate limited', 7, ending.exit(75), false],
])('a model at half the price that %s', async (_, losses, how, isAdvised) => {
  const w = world();
  times(5, (at) => paidRun(w, at, ending.completed(), 250_000));
  times(5, (at) => paidRun(w, at, ending.completed(), 250_000, { model: CHEAP }));
  times(losses, (at) => paidRun(w, at, how, 250_000, { model: CHEAP }));
  expect(await adviceOn(w)).toEqual(isAdvised ? [['hermes -p coder config set model.default model-large', 7]] : []);
});

it.each([
  ['a full cap', {}, ['hermes config set kanban.max_in_progress 2', 5]],
  [
    'a profile’s cap',
    { kanban: { max_in_progress_per_profile: 1 } },
    ['hermes config set kanban.max_in_progress_per_profile 2', 5],
  ],
  ['a full cap, four of them for long', { seconds: 899 }, null],
  ['a cap with room', { kanban: { max_in_progress: 2 } }, null],
  ['their parents', { hasParents: true }, null],
  ['a full cap and a rate limit', { isLimited: true }, null],
])('cards that queue behind %s', async (_, options, advised) => {
  const { kanban = { max_in_progress: 1 }, seconds = 900, hasParents, isLimited } = options;
  const w = world({ kanban });
  for (let place = 0; place < 6; place += 1) {
    const id = w.board.card('Queued', START);
    if (hasParents) w.board.event(id, 'promoted', START + place * seconds);
    attempt(w.board, id, START + (place + 1) * seconds, ending.completed(), seconds);
  }
  if (isLimited) ended(w.board, NOW - HOUR, ending.exit(75));
  expect(await adviceOn(w)).toEqual(advised ? [advised] : []);
});

it('gives three pieces at most, the costliest first', async () => {
  const w = world();
  for (const [index, assignee] of ['coder', 'writer', 'reviewer'].entries())
    capped(w, ending.timedOut, 3 + index, 600, { assignee });
  capped(w, OUT_OF_TURNS, 6, 600);
  expect((await adviceOn(w)).map(([, runs]) => runs)).toEqual([6, 5, 4]);
});
