import Database from '#sqlite';
import { digestWording } from '@/lib/alerts/digest';
import { ending } from '@/lib/demo/sim-endings';
import { sharesOf, wholeOf } from '@/lib/rules/report/flow';
import { sentenceOf } from '@/lib/rules/report/wording';
import { MIGRATIONS } from '@/lib/store/migrations';
import { pausing } from '@/test/support/pausing';
import { asking, attempt, ended, heldBy, paidRun, rejectedKey, running } from '@/test/support/stories';
import { DAY, HOUR, NOW, OPERATOR, VIEWER, world } from '@/test/support/world';
import fc from 'fast-check';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';

const reportOf = (w, query = {}, viewer = OPERATOR) => (w.look(), w.service.report(query, viewer));
const unblock = (board, id, at) => (board.set(id, { status: 'ready' }), board.event(id, 'unblocked', at));

it('counts lost runs of every kind as Spend, the board and the lists of runs do, in windows that add up', async () => {
  const w = world();
  const losses = [ending.exit(0), ending.exit(1), ending.exit(75), ending.exit(78), ending.timedOut, ending.stale];
  losses.forEach((how, index) => paidRun(w, NOW - (index + 1) * HOUR, how, 250_000));
  paidRun(w, NOW - 3 * HOUR, ending.completed(), 500_000);
  paidRun(w, NOW - DAY - 1, ending.wedged, 250_000);
  heldBy(w.board, NOW - HOUR, 'no such folder');
  const report = await reportOf(w);
  expect(report).toMatchObject({ finished: 1, lostRuns: 6, usd: 8, lostUsd: 6, failedLaunches: 1 });
  expect(await w.service.spend({ since: NOW - DAY })).toMatchObject({ usd: 8, lostUsd: 6 });
  expect(w.glance().recent).toMatchObject({ finished: 1, lostRuns: 6 });
  expect(report.losses).toHaveLength(6);
  for (const { ending, runs, usd } of report.losses)
    expect(await w.service.runs({ only: 'lost', ending })).toMatchObject({ total: runs, spend: { usd } });
  expect((await w.service.runs({ ending: 'spawn_failed' })).total).toBe(1);

  const cut = NOW - 3 * HOUR;
  expect(await reportOf(w, { since: NOW - DAY, until: cut })).toMatchObject({ finished: 0, lostRuns: 3, usd: 3 });
  expect(await reportOf(w, { since: cut })).toMatchObject({ finished: 1, lostRuns: 3, usd: 5 });
  expect(digestWording(w.monitor)).toMatchObject({
    text: expect.stringContaining(sentenceOf(report)),
    path: `/report?since=${NOW - DAY}&until=${NOW}`,
  });
});

it('never calls unmeasured spend nothing, and names what going runs spent beside a window that has ended', async () => {
  const { w, worker } = pausing();
  ended(w.board, NOW - HOUR, ending.timedOut, { assignee: 'writer' });
  w.board.run('UPDATE task_runs SET last_heartbeat_at = started_at');
  const { id } = worker({ usd: 27 });
  const report = await reportOf(w, { until: NOW });
  expect(report).toMatchObject({ usd: null, lostUsd: null, stillGoing: { usd: 27 } });
  expect(sentenceOf(report)).toBe('0 cards finished, 1 run lost, spend not measured, 0 waiting for you.');
  expect(await reportOf(w)).toMatchObject({ usd: 27, stillGoing: { runs: 0 } });
  w.board.end(id, w.pass(60).now, ending.exit(1));
  expect(await reportOf(w, { until: NOW }), 'a shared link keeps it').toMatchObject({ stillGoing: { usd: 27 } });
});

it('lists open risks first, then the unverified, each with its first line, across pages', async () => {
  const w = world();
  const finish = (title, ago, metadata, summary) =>
    ended(w.board, NOW - ago, ending.completed(metadata, summary), { title });
  finish('risk', 900, { tests_run: 4, residual_risk: ['None', 'one test still fails'] }, '\n Fixed it. \nAt length.');
  finish('unverified', 800, { residual_risk: [] });
  for (const [index, none] of ['None.', 'n/a', 'No known risks', '-', false].entries())
    finish('fine', 700 - index, { verification: ['npm test'], residual_risk: none });
  finish('odd risk', 950, { tests_run: 1, residual_risk: [{ area: 'billing', what: 'no rollback' }] });
  const first = await reportOf(w, { limit: 3 });
  expect(first).toMatchObject({ finished: 8, withRisk: 2, unverified: 1, nextCursor: 3 });
  expect(first.finishedCards).toMatchObject([
    { title: 'risk', result: 'Fixed it.', risk: 'one test still fails' },
    { title: 'odd risk', risk: 'billing: no rollback' },
    { title: 'unverified', risk: null, isUnverified: true },
  ]);
  const rest = await reportOf(w, { cursor: 3, limit: 5 });
  expect([rest.finishedCards.map(({ title }) => title), rest.nextCursor]).toEqual([Array(5).fill('fine'), null]);
});

it('masks results, and gives a viewer no error text', async () => {
  const w = world();
  const key = 'sk-live-1234567890abcdef1234';
  ended(w.board, NOW - 900, ending.completed({ residual_risk: `Rotate ${key}` }, `Used ${key}`));
  const error = 'could not mount /srv/private/volume';
  attempt(w.board, heldBy(w.board, NOW - 800, error), NOW - 700, ending.completed({}, `Got past “${error}”.`));
  rejectedKey(w.board, NOW - 600);
  const [operators, viewers] = [await reportOf(w), await reportOf(w, {}, VIEWER)].map((own) => JSON.stringify(own));
  for (const text of [error, 'HTTP 401'])
    expect([operators.includes(text), viewers.includes(text)]).toEqual([true, false]);
  expect(operators + JSON.stringify(w.monitor.store.all('SELECT * FROM runs'))).not.toContain('1234567890');
  expect(viewers).toContain('Rotate ');
});

it('counts what Triage shows as waiting, and tells from the audit what guardrails and pauses did', async () => {
  const { w, worker, settle, pause } = pausing({ runUsd: 2, pauses: ['run_usd'] });
  const other = w.home.board('research');
  ended(other, NOW - HOUR, ending.completed());
  asking(w.board, NOW - 5 * DAY);
  const held = w.board.card('To be held', NOW - 60);
  worker({ usd: 3 });
  await settle();
  await w.service.act('default', held, { action: 'hold' }, OPERATOR);
  await pause({ scope: 'profile', profile: 'writer' });
  await settle();
  const report = await reportOf(w);
  const { groups, held: holds } = w.service.triage(undefined, OPERATOR);
  const pauses = w.service.pauses().pauses.filter(({ needsPerson }) => needsPerson);
  expect([groups[0].total, holds.length, pauses.length, report.waitingForPerson]).toEqual([1, 1, 1, 3]);
  expect(report.waiting.map(({ kind }) => kind)).toEqual(['stopped', 'held', 'pause']);
  expect(report.interventionsTotal).toBe(2);
  expect(report.interventions).toMatchObject([
    { action: 'pause', actor: 'lead' },
    { action: 'pause', guardrail: 'run_usd' },
  ]);
  expect(await reportOf(w, { board: 'research' })).toMatchObject({
    waitingForPerson: 0,
    interventions: [{ actor: 'lead' }],
  });
  expect((await reportOf(w, { until: NOW })).interventionsTotal).toBe(0);
});

it('shows a pause in the reports of just the boards that it reached, after it has ended too', async () => {
  const { w, settle, pause, resume } = pausing();
  w.home.board('research');
  const bodies = [
    { scope: 'home', note: 'shared' },
    { scope: 'profile', profile: 'writer', note: 'shared' },
    { scope: 'profile', profile: 'writer', board: 'default' },
    { scope: 'board', board: 'default' },
  ];
  for (const body of bodies) await resume(await pause(body));
  await settle();
  w.monitor.store.write(() => w.monitor.store.run(`UPDATE audit SET detail = 'Reworded.', prior_reason = 'Reworded.'`));
  expect((await reportOf(w, { board: 'default' })).interventionsTotal).toBe(8);
  const shared = [{ action: 'resume' }, { action: 'pause', note: 'shared' }];
  expect(await reportOf(w, { board: 'research' })).toMatchObject({
    interventionsTotal: 4,
    interventions: [...shared, ...shared],
  });
});

it('lists each cause once before the other cards of any, so that a rejected key buries no question', async () => {
  const w = world();
  const keys = (assignee, from) => [0, 2, 4].map((later) => rejectedKey(w.board, NOW - from + later, { assignee }));
  const [[coder, ...coders], [writer, ...writers]] = [keys('coder', 900), keys('writer', 899)];
  const questions = [asking(w.board, NOW - 600), asking(w.board, NOW - 500)];
  const { waiting, waitingForPerson } = await reportOf(w);
  expect(waiting.map(({ card }) => card.id)).toEqual([coder, writer, ...questions, ...coders, ...writers]);
  expect(waitingForPerson).toBe(8);
});

/** Each episode takes a card from ready back to ready, and says where its seconds belong. */
const EPISODES = {
  crash: (board, id, at, run) => (attempt(board, id, at + run, ending.exit(1), run), 'queued'),
  limit: (board, id, at, run) => (attempt(board, id, at + run, ending.exit(75), run), 'rateLimited'),
  parent: (board, id, at, run) => (attempt(board, id, at + run, ending.dependency('Wait.'), run), 'queued'),
  question(board, id, at, run, wait) {
    attempt(board, id, at + run, ending.question('Which?'), run);
    unblock(board, id, at + run + wait);
    return 'waitingForPerson';
  },
  breaker(board, id, at, run, wait) {
    attempt(board, id, at + run, ending.exit(1), run);
    board.giveUp(id, at + run);
    unblock(board, id, at + run + wait);
    return 'waitingForPerson';
  },
};

it('gives every second of a card’s life to exactly the part that it was in', async () => {
  const seconds = fc.integer({ min: 1, max: 5000 });
  const episodes = fc.array(fc.tuple(fc.constantFrom(...Object.keys(EPISODES)), seconds, seconds), { maxLength: 5 });
  const lives = fc.sample(fc.tuple(seconds, episodes, seconds), { seed: 7, numRuns: 80 });
  const w = world();
  const expected = new Map();
  w.home.together(() => {
    for (const [queued, steps, last] of lives) {
      const id = w.board.card('A card', NOW - DAY);
      const time = { queued, running: last, rateLimited: 0, waitingForPerson: 0 };
      for (const [name, run, wait] of steps) {
        time[EPISODES[name](w.board, id, NOW - DAY + wholeOf(time) - last, run, wait)] += wait;
        time.running += run;
      }
      attempt(w.board, id, NOW - DAY + wholeOf(time), ending.completed(), last);
      expected.set(id, time);
    }
  });
  const { finishedCards, flow, finished } = await reportOf(w, { limit: 200 });
  expect(new Map(finishedCards.map(({ cardId, time }) => [cardId, time]))).toEqual(expected);
  const wholes = finishedCards.map(({ at }) => at - (NOW - DAY)).sort((a, b) => a - b);
  expect(wholeOf(flow.seconds)).toBe(wholes.reduce((a, b) => a + b));
  expect(flow).toMatchObject({
    cards: 80,
    medianSeconds: (wholes[39] + wholes[40]) / 2,
    slowestTenthSeconds: wholes[72],
  });
  expect(flow.byDay.reduce((sum, day) => sum + day.finished, 0)).toBe(finished);
  for (const time of expected.values()) expect(wholeOf(sharesOf(time))).toBe(100);
});

it('counts finishes by local day, each equal to its own report, and times a reopened card from its reopening', async () => {
  const w = world();
  const id = ended(w.board, NOW - 2 * DAY, ending.completed());
  w.board.event(id, 'status', NOW - 1000, { status: 'ready' });
  attempt(w.board, id, NOW - 100, ending.completed(), 200);
  const { flow, finishedCards } = await reportOf(w, { since: NOW - 3 * DAY, tz: 'Asia/Kathmandu' });
  expect(flow.byDay.map(({ finished }) => finished)).toEqual([1, 0, 1]);
  for (const { since, until, finished } of flow.byDay)
    expect((await reportOf(w, { since, until })).finished).toBe(finished);
  expect(finishedCards[0].time).toEqual({ queued: 700, running: 200, rateLimited: 0, waitingForPerson: 0 });
});

it('fills an older store in from the board, and keeps the times after Hermes’s gc', async () => {
  const w = world();
  const id = ended(w.board, NOW - HOUR, ending.completed({ residual_risk: 'Slow.' }, 'Shipped.'));
  const cleared = ended(w.board, NOW - HOUR, ending.completed());
  w.board.run('DELETE FROM task_events WHERE task_id = ?', cleared);
  running(w.board, NOW);
  const [run] = w.board.all('SELECT * FROM task_runs WHERE task_id = ?', id);
  const [last] = w.board.all('SELECT * FROM task_runs ORDER BY id DESC');
  mkdirSync(w.dataDir);
  const old = new Database(join(w.dataDir, 'lapsewatch.db')).function('redact', (text) => text);
  old.exec(`${MIGRATIONS[0]} ${MIGRATIONS[1]} PRAGMA user_version = 2`);
  old
    .prepare(`INSERT INTO boards VALUES (1, ?, ?, 'default', ?, ?, 0, '')`)
    .run(w.board.file, w.home.root, last.id, `${last.task_id}@${last.started_at}`);
  old
    .prepare(
      `INSERT INTO runs (board_id, card_id, run_id, started_at, ended_at, ending, outcome, had_worker, is_retry, title, is_settled)
       VALUES (1, @task_id, @id, @started_at, @ended_at, 'completed', 'completed', 1, 0, 'Old', 1)`,
    )
    .run(run);
  old.close();
  const filled = {
    flow: { cards: 1, totalSeconds: 30 },
    finishedCards: [{ result: 'Shipped.', risk: 'Slow.' }, { time: null }],
  };
  expect(await reportOf(w)).toMatchObject(filled);
  w.board.run('DELETE FROM task_events');
  expect(await reportOf(w)).toMatchObject(filled);
});
