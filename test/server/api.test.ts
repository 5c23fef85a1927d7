import { once } from 'node:events';
import { readdirSync, existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { ending } from '@/lib/demo/sim-endings';
import { lastSnapshot, openStream, send } from '@/test/support/network';
import { unixNow } from '@/test/support/site';
import { paidRun, rejectedKey, running } from '@/test/support/stories';
import { NOW, site } from '@/test/support/world';

const UNBLOCK = '/api/boards/default/unblock';

it('keeps the documented shapes, and sends no transcript', async () => {
  const s = site();
  const { id, state } = paidRun(s, NOW - 100, ending.wedged, 250_000, { title: 'Lost once' });
  state.db.exec(
    `UPDATE messages SET content = 'TRANSCRIPT ' || content; UPDATE sessions SET title = 'TRANSCRIPT', system_prompt = 'TRANSCRIPT'`,
  );
  running(s.board, NOW, { age: 3000, silent: 2000 });
  rejectedKey(s.board, NOW - 50);
  const { get, url } = await s.serve(['--now', String(NOW)]);
  // A busy machine can answer before it has read the history.
  await expect.poll(() => get('/api/boards/default')).toMatchObject({ problems: [], backfill: { isCopying: false } });
  await expect.poll(() => get('/api/spend')).toMatchObject({ tokens: 250_000 });

  const answers = await Promise.all(
    ['/boards', '/boards/default', `/boards/default/cards/${id}`, '/spend', '/boards/default/history'].map((path) =>
      get(`/api${path}`),
    ),
  );
  expect(answers).toMatchObject([
    { boards: [{ slug: 'default', name: 'Default', verdict: 'act' }] },
    {
      ...{ slug: 'default', now: NOW, verdict: 'act', counts: { ready: 1, running: 1, blocked: 1 }, problems: [] },
      running: [
        {
          lastHeartbeatAt: NOW - 2000,
          risk: { level: 'at_risk', cause: 'wedged', earliestAt: NOW + 1601, countsAsFailure: true },
        },
      ],
      blocked: [{ blockId: expect.any(String), cause: 'credentials', inferred: false }],
      waiting: [{ id, reason: 'next_tick' }],
    },
    {
      id,
      title: 'Lost once',
      status: 'ready',
      runs: [
        {
          id: 1,
          outcome: 'reclaimed',
          ending: 'wedged',
          spend: { tokens: 250_000, usd: 1, multiplier: 4, estimatedTokens: 60_000 },
        },
      ],
    },
    { tokens: 250_000, usd: 1, lostTokens: 250_000, lostUsd: 1 },
    { counts: { silentReclaims: 1, rateLimited: 0, blocks: 1 } },
  ]);
  expect(JSON.stringify(answers)).not.toContain('TRANSCRIPT');

  const metrics = await (await fetch(`${url}/metrics`)).text();
  expect(metrics.split('\n')).toEqual(
    expect.arrayContaining([
      'lapsewatch_running_cards{board="default",level="at_risk"} 1',
      'lapsewatch_next_loss_seconds{board="default"} 1601',
      'lapsewatch_runs_total{board="default",ending="wedged"} 1',
      'lapsewatch_lost_usd_total{board="default"} 1',
    ]),
  );
  expect(metrics).not.toMatch(/t_[0-9a-f]{8}/);
});

it('answers bad input with a named error, and holds each limit exactly', async () => {
  const { url, post } = await site().serve();
  const outcome = async (pending) => {
    const response = await pending;
    return `${response.status} ${(await response.json()).error?.code ?? ''}`.trim();
  };
  const cards = (count) => Array(count).fill({ id: 't_none' });
  expect(
    await Promise.all(
      [
        fetch(`${url}/api/boards/nowhere`),
        fetch(`${url}/api/boards/default/cards/t_none`),
        fetch(`${url}/api/spend?since=yesterday`),
        fetch(`${url}/api/spend?since=2&until=1`),
        fetch(url + UNBLOCK, { method: 'POST', headers: { 'Content-Type': 'application/json' }, body: '{' }),
        post(UNBLOCK, { cards: cards(500), note: '🔑'.repeat(2000) }),
        post(UNBLOCK, { cards: cards(501) }),
        post(UNBLOCK, { cards: cards(1), note: 'x'.repeat(2001) }),
        post(UNBLOCK, { cards: cards(1), padding: 'x'.repeat(256 * 1024) }),
      ].map(outcome),
    ),
  ).toEqual([
    '404 board_not_found',
    '404 card_not_found',
    '400 invalid_request',
    '400 invalid_request',
    '400 invalid_json',
    '200',
    '400 invalid_request',
    '400 invalid_request',
    '413 too_large',
  ]);
  const headers = { 'Content-Type': 'application/json', 'Transfer-Encoding': 'chunked' };
  expect((await send(url + UNBLOCK, { method: 'POST', headers, body: ' '.repeat(256 * 1024 + 1) })).statusCode).toBe(
    413,
  );
});

it('streams a snapshot on connect and on each commit, for the named boards only, with pulses between', async () => {
  const s = site();
  const other = s.home.board('other');
  const stream = await openStream(`${(await s.serve()).url}/api/stream?board=default`);
  await expect.poll(() => lastSnapshot(stream)?.counts).toEqual({});
  running(other, unixNow());
  running(s.board, unixNow());
  await expect.poll(() => lastSnapshot(stream).counts).toEqual({ running: 1 });
  await expect
    .poll(() => stream.events.filter(({ event }) => event === 'pulse').length, { timeout: 20_000 })
    .toBeGreaterThan(1);
  expect(stream.events.filter(({ data }) => data.slug === 'other')).toEqual([]);
});

it('takes 1,000 viewers and no more, and gives their handles and memory back', async () => {
  const s = site();
  const id = running(s.board, unixNow());
  s.home.together(() => s.board.beat(id, unixNow() - 14_000, unixNow(), 1));
  const report = `process.on('message', () => { gc(); gc(); process.send({ heap: process.memoryUsage().heapUsed, handles: process.getActiveResourcesInfo().length }); })`;
  const { url, child } = await s.serve(
    [],
    ['--expose-gc', '--import', `data:text/javascript,${encodeURIComponent(report)}`],
  );
  const descriptors = `/proc/${child.pid}/fd`;
  const usage = async () => {
    child.send('report');
    return {
      ...(await once(child, 'message'))[0],
      files: existsSync(descriptors) ? readdirSync(descriptors).length : 0,
    };
  };
  const crowd = async (size) => {
    const streams = [];
    while (streams.length < size)
      streams.push(...(await Promise.all(Array.from({ length: 50 }, () => openStream(`${url}/api/stream`)))));
    expect(new Set(streams.map(({ status }) => status))).toEqual(new Set([200]));
    return () => streams.forEach((stream) => stream.close());
  };

  const idle = await usage();
  const isBack = async () => {
    const { handles, files } = await usage();
    return handles <= idle.handles + 1 && files <= idle.files;
  };
  // The first viewers load code that then stays.
  (await crowd(100))();
  await expect.poll(isBack, { timeout: 20_000 }).toBe(true);
  const warm = await usage();

  const leave = await crowd(1000);
  expect((await send(`${url}/api/stream`)).resume().statusCode).toBe(503);
  leave();
  await expect.poll(isBack, { timeout: 20_000 }).toBe(true);
  await expect.poll(async () => (await usage()).heap - warm.heap, { timeout: 20_000 }).toBeLessThan(3e6);
});
