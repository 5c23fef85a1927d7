import { ending } from '@/lib/demo/sim-endings';
import { alerting } from '@/test/support/alerting';
import { asking, calling, ended, paidRun, rejectedKey, running } from '@/test/support/stories';
import { codesOf, DAY, HOUR, MINUTE, NOW } from '@/test/support/world';
import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';

describe('a worker that beats and then falls silent', () => {
  async function silent(options = {}) {
    const all = await alerting(options);
    const { board, home } = all.w;
    const id = running(board, NOW);
    home.state('coder').spend(home.state('coder').worker(id, NOW - 590), 250_000);
    await all.run(50 * MINUTE, (now) => board.renewLease(id, now));
    return { ...all, id };
  }

  it('gives one warning at least 25 minutes before the loss, then one message for the loss', async () => {
    const { w, id, hook, run, heard } = await silent();
    await run(10 * MINUTE);
    w.board.end(id, w.now, ending.wedged);
    w.board.claim(id, w.now);
    await run(10 * MINUTE, (now) => w.board.beat(id, now));
    expect(heard()).toEqual(['at_risk firing', 'lost event']);
    const [warning, loss] = hook.alerts();
    expect(loss.at - warning.at).toBeGreaterThanOrEqual(25 * MINUTE);
    expect(warning).toMatchObject({
      text: expect.stringMatching(/in 28m.*250K tokens · \$1\.00/),
      url: `https://watch.example/boards/default/cards/${id}`,
      incident: loss.incident,
    });
  });

  it('closes its warning on a channel that takes no losses', async () => {
    const { w, id, hook, run, heard } = await silent({ channels: [{ type: 'webhook', kinds: ['at_risk'] }] });
    w.board.end(id, w.now, ending.wedged);
    await run(30);
    expect(heard()).toEqual(['at_risk firing', 'at_risk resolved']);
    expect(hook.alerts()[1].title).toContain('a run was lost');
  });

  it('words its times as of each retry', async () => {
    const { hook, run } = await silent({ answers: [[429, { 'Retry-After': '3600' }]] });
    await run(45 * MINUTE, undefined, MINUTE);
    expect(
      hook
        .alerts()
        .slice(0, 2)
        .map(({ text }) => text),
    ).toEqual([
      expect.stringContaining('in 28m'),
      expect.stringMatching(/^It has been due to be taken for 3\dm\..* raised 1h ago/),
    ]);
  });

  it('gives one recovery if it beats again, even across a restart', async () => {
    const { w, id, run, heard } = await silent();
    w.shutDown();
    await run(2 * MINUTE);
    const state = w.home.state('coder');
    await run(5 * MINUTE, (now) => {
      w.board.beat(id, now);
      state.call(state.all('SELECT id FROM sessions')[0].id, now, 'read_file', { path: now });
    });
    expect(heard()).toEqual(['at_risk firing', 'at_risk resolved']);
  });
});

it('says nothing in eight healthy hours, with retries, short rate limits and a full worker cap', async () => {
  const { w, run, heard } = await alerting({ kanban: { max_in_progress: 2 } });
  const { board } = w;
  const fates = [
    ending.completed(),
    ending.exit(75),
    ending.completed(),
    ending.exit(1),
    ending.completed(),
    ending.review,
  ];
  const states = new Set();
  const hermes = (now) => {
    states.add(w.glance().dispatcher.state);
    for (const { id, current_run_id: runId, started_at: startedAt } of board.all(
      `SELECT t.id, current_run_id, r.started_at FROM tasks t JOIN task_runs r ON r.id = current_run_id`,
    )) {
      const fate = board.row(id).started_at === startedAt ? fates[runId % fates.length] : fates[0];
      if (now - startedAt < (fate.outcome === 'rate_limited' ? MINUTE : 20 * MINUTE)) board.beat(id, now);
      else board.end(id, now, fate);
    }
    if ((now - NOW) % (10 * MINUTE) === 0) board.card('More work', now);
    const startable = board.all(
      `SELECT id FROM tasks t WHERE status IN ('ready', 'review') AND NOT EXISTS
      (SELECT 1 FROM task_runs WHERE task_id = t.id AND outcome = 'rate_limited' AND ended_at > ? - 300) ORDER BY created_at`,
      now,
    );
    const room = 2 - board.all(`SELECT 1 FROM tasks WHERE status = 'running'`).length;
    for (const { id } of startable.slice(0, room)) board.claim(id, now);
  };
  await run(8 * HOUR, hermes, MINUTE);
  expect(heard()).toEqual([]);
  expect(states).toContain('at_capacity');
  expect(w.look().recent).toMatchObject({
    rateLimited: expect.toSatisfy((count) => count > 3),
    finished: expect.toSatisfy((count) => count > 25),
  });
});

it('sends one message for thirty cards that one key stopped on two boards, after a minute', async () => {
  const { w, hook, run, heard } = await alerting();
  const boards = [w.board, w.home.board('second')];
  for (let card = 0; card < 30; card += 1) rejectedKey(boards[card % 2], NOW);
  await run(60, undefined, 1);
  expect(heard()).toEqual([]);
  await run(10 * MINUTE);
  expect(hook.alerts()).toMatchObject([
    { title: '30 cards stopped: coder’s key was rejected', url: 'https://watch.example/triage' },
  ]);
  expect(hook.requests[0].body).not.toContain('401');
});

it('does not replay an old board’s losses, and drops none that happen while it is down', async () => {
  const { w, run, heard } = await alerting();
  const lose = (at) => w.board.set(ended(w.board, at, ending.stale), { status: 'done' });
  [NOW - DAY, NOW - 5].forEach(lose);
  await run(2 * MINUTE);
  expect(heard()).toEqual([]);
  w.shutDown();
  lose(w.now + 10);
  w.now += 3 * HOUR;
  await run(2 * MINUTE);
  w.shutDown();
  await run(2 * MINUTE);
  expect(heard()).toEqual(['lost event']);
});

it('announces a stall, an unreadable board, a long rate limit and each budget threshold once', async () => {
  const { w, run, heard } = await alerting({ policy: { budgets: [{ board: null, unit: 'usd', limit: 4 }] } });
  w.home.board('stalled').card('Stranded', NOW - HOUR);
  const doomed = w.home.board('doomed');
  const limited = w.board.card('Limited', NOW - HOUR);
  for (const ago of [1000, 600, 10]) paidRun(w, NOW - ago, ending.exit(75), 170_000, { id: limited, seconds: 30 });
  w.look();
  rmSync(doomed.file);
  await run(4 * MINUTE);
  expect(heard().sort()).toEqual(['budget event', 'rate_limit firing', 'stalled firing', 'unreadable firing']);
});

it('backs off, honours Retry-After, shows the failure, and delivers the same message after a restart', async () => {
  const { w, hook, run } = await alerting({ answers: [[500], [429, { 'Retry-After': '120' }]] });
  rejectedKey(w.board, NOW);
  await run(62, undefined, 1);
  expect(hook.requests).toHaveLength(1);
  await run(120, undefined, 1);
  expect(hook.requests).toHaveLength(2);
  expect(w.glance().problems).toMatchObject([{ code: 'alert_delivery', message: expect.stringContaining('HTTP 429') }]);
  w.shutDown();
  await run(30);
  expect(hook.requests.map(({ body }) => body)).toEqual(Array(3).fill(hook.requests[0].body));
  expect(codesOf(w.look())).toEqual([]);
});

it('names a card that stops beside an old one, with its question and its page', async () => {
  const { w, hook, run } = await alerting();
  asking(w.board, NOW - 3 * DAY);
  await run(5 * MINUTE);
  const id = asking(w.board, w.now, 'Which region?');
  await run(10 * MINUTE);
  expect(hook.alerts()).toMatchObject([
    { text: expect.stringContaining('Which licence?') },
    {
      state: 'firing',
      text: `“Has a question” (${id}): Which region? 1 other is still stopped.`,
      url: `https://watch.example/boards/default/cards/${id}`,
    },
  ]);
});

it('alerts on a loop with what it is doing, and not on honest work', async () => {
  const { w, hook, run } = await alerting();
  const [{ id }] = [true, false].map((isLooping) => calling(w, NOW, { isLooping }));
  await run(2 * MINUTE);
  expect(hook.alerts()).toMatchObject([
    {
      kind: 'runaway',
      cardId: id,
      text: expect.stringMatching(/same command 12 times.*\$1\.00/),
      url: expect.stringContaining(id),
    },
  ]);
});

it('sends one digest a day, at its local time', async () => {
  const { w, hook, run } = await alerting({
    digestAt: 9 * 60 + 30,
    channels: [{ type: 'webhook', kinds: ['digest'] }],
    policy: { timeZone: 'Europe/Berlin' },
  });
  paidRun(w, NOW - HOUR, ending.completed(), 250_000);
  paidRun(w, NOW - HOUR, ending.wedged, 125_000);
  paidRun(w, NOW - HOUR, ending.question('Why?'), 125_000);
  await run(DAY + HOUR, undefined, 10 * MINUTE);
  expect(hook.alerts()).toMatchObject([
    {
      at: NOW + 30 * MINUTE,
      text: '1 card finished, 1 run lost ($0.50), $2.00 spent, 1 waiting for you. 1 other problem needs you.',
    },
    { at: NOW + DAY + 30 * MINUTE },
  ]);
});
