import { ending } from '@/lib/demo/sim-endings';
import { attempt, ended, paidRun } from '@/test/support/stories';
import { DAY, HOUR, NOW, OPERATOR, world } from '@/test/support/world';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';

const AT = NOW - HOUR;
const spends = async (w, id) =>
  (w.look(), await w.service.card('default', id, OPERATOR)).runs.map(({ spend }) => spend);

describe('linking a run to its session', () => {
  it('prefers the gateway’s event, then the metadata’s root, then prompt and time', async () => {
    const w = world();
    const state = w.home.state('coder');
    const id = w.board.card('Thrice', AT - 3000);
    const [byEvent, root, byPrompt] = [
      state.session(AT - 2990, 'context'),
      state.session(AT - 1990, 'context'),
      state.worker(id, AT - 990),
    ];
    const child = state.subagent(root, AT - 1980);
    [byEvent, root, child, byPrompt].forEach((session, index) => state.spend(session, 10 ** (index + 2)));
    state.spend(state.worker(`${id}0`, AT - 995), 7);

    w.board.event(
      id,
      'owner_admitted',
      AT - 3000,
      { session_id: byEvent, db: '/container/state.db' },
      w.board.claim(id, AT - 3000),
    );
    w.board.end(id, AT - 2500, ending.wedged);
    attempt(w.board, id, AT - 1500, { ...ending.review, metadata: { worker_session_id: child } }, 500);
    attempt(w.board, id, AT - 500, ending.stale, 500);
    expect(await spends(w, id)).toMatchObject([
      { method: 'event', tokens: 100, multiplier: 4 },
      { method: 'metadata', tokens: 11_000, multiplier: 15 },
      { method: 'prompt', tokens: 100_000, multiplier: 4 },
    ]);
  });

  it('sums continuations and side calls once, and leaves out a person’s fork', async () => {
    const w = world();
    const { id, session, state } = paidRun(w, AT, ending.completed(), 1000);
    state.update('sessions', session, { end_reason: 'compression', reasoning_tokens: 20 });
    const { input_tokens, output_tokens, cache_read_tokens, cache_write_tokens } =
      state.all('SELECT * FROM sessions')[0];
    state.insert('session_model_usage', {
      session_id: session,
      input_tokens,
      output_tokens,
      cache_read_tokens,
      cache_write_tokens,
    });
    state.insert('session_model_usage', { session_id: session, task: 'compression', input_tokens: 30 });
    state.spend(state.session(AT - 100, 'more', { parent_session_id: session }), 200);
    state.spend(
      state.session(AT, 'mine', {
        parent_session_id: session,
        model_config: JSON.stringify({ _branched_from: session }),
      }),
      9999,
    );
    expect(await spends(w, id)).toMatchObject([{ tokens: 1230, multiplier: 4, subagents: 0 }]);
  });
});

it('keeps unpriced, in a plan, free, unused and unmeasured apart', async () => {
  const w = world({ policy: { prices: new Map([['own', { input: 2, output: 2, cacheRead: 2, cacheWrite: 2 }]]) } });
  const spendOn = async (model, tokens = 1e6) =>
    (await spends(w, paidRun(w, AT, ending.completed(), tokens, { model }).id))[0];
  expect(await spendOn({ name: 'local', price: null })).toMatchObject({ tokens: 1e6, usd: null, pricing: 'unpriced' });
  expect(await spendOn({ name: 'plan', price: 0, isInPlan: true })).toMatchObject({ usd: null, pricing: 'included' });
  expect(await spendOn({ name: 'free', price: 0 })).toMatchObject({ usd: 0, pricing: 'priced' });
  expect(await spendOn({ name: 'own', price: null })).toMatchObject({ usd: 2, pricing: 'priced' });
  expect(await spendOn(undefined, 0)).toMatchObject({ tokens: 0, usd: 0 });
  expect(await spends(w, ended(w.board, AT, ending.completed()))).toMatchObject([
    { tokens: null, usd: null, estimatedTokens: 60_000 },
  ]);
});

it.each([
  [19, { source: 'setting', chatTokens: 15_000 }],
  [20, { source: 'chats', chatTokens: 8000 }],
])('with %i chats takes 1× from %j, and never from workers', (chats, baseline) => {
  const w = world();
  const state = w.home.state('default');
  for (let index = 0; index < chats; index += 1)
    state.spend(state.session(NOW - DAY, 'hello', { source: 'cli' }), 8000);
  for (let index = 0; index < 30; index += 1)
    state.spend(state.worker('t_other', NOW - DAY, { source: 'cli' }), 90_000);
  expect(w.look().estimates).toMatchObject(baseline);
});

it('keeps its totals after the sessions and the cards are deleted and it restarts', async () => {
  const w = world();
  const { state } = paidRun(w, AT, ending.wedged, 500_000);
  w.look();
  w.shutDown();
  state.db.exec('DELETE FROM sessions; DELETE FROM messages');
  w.board.db.exec('DELETE FROM tasks; DELETE FROM task_runs; DELETE FROM task_events');
  w.look();
  expect(await w.service.spend({})).toMatchObject({ tokens: 500_000, usd: 2, lostTokens: 500_000, lostUsd: 2 });
});

it.each([
  ['missing', () => undefined, 'does not exist'],
  ['empty', (file) => writeFileSync(file, ''), 'is empty'],
  ['damaged', (file) => writeFileSync(file, 'x'.repeat(5000)), 'not a SQLite database'],
  ['locked', (_, w) => w.home.state('writer', 'delete').db.exec('BEGIN EXCLUSIVE'), 'is locked'],
])('loses only one profile’s figures to a %s state.db, and gets them back', async (fault, spoil, words) => {
  const w = world();
  const file = join(w.home.root, 'profiles/writer/state.db');
  paidRun(w, AT, ending.completed(), 1000);
  const id = ended(w.board, AT, ending.completed(), { assignee: 'writer' });
  spoil(file, w);
  w.look();
  expect(await w.service.spend({})).toMatchObject({
    tokens: 1000,
    coverage: { share: 0.5 },
    total: { unmeasuredEstimate: 60_000 },
    problems: [{ message: expect.stringMatching(new RegExp(`“writer”.*${words}`)) }],
  });

  if (fault === 'locked') w.home.state('writer').db.exec('ROLLBACK');
  else rmSync(file, { force: true });
  w.home.state('writer').spend(w.home.state('writer').worker(id, AT - 20), 500);
  w.look();
  expect(await w.service.spend({})).toMatchObject({ tokens: 1500, problems: [] });
});
