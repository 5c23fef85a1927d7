import { site } from '@/test/support/world';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, it } from 'vitest';
import { budgetOf, latch, sessionsIn, until } from './gated';
import { realGateway, workersOf } from './gateway';
import { realHermes } from './hermes';
import { finishCard, modelServer, quickStep } from './model-server';

const SHUT = JSON.stringify({ version: 1, pauses: [{ board: null, profile: null, cards: null, until: null }] });
const DAMAGE = [
  (file) => fs.writeFileSync(file, SHUT.slice(0, -1)),
  () => undefined,
  (file) => fs.writeFileSync(file, ''),
  (file) => fs.writeFileSync(file, Buffer.from([0xff, 0, 0xfe])),
  (file) => fs.writeFileSync(file, '{"version": 1, "pauses": [{}, 7], "count": "many"}'),
  (file) => fs.mkdirSync(file),
  (file) => fs.symlinkSync(file, file),
  // Root can read any file.
  (file) => fs.writeFileSync(file, process.getuid() === 0 ? '' : SHUT, { mode: 0 }),
];

it('a card finishes whatever becomes of the gate’s file; with no plugin, a budget holds runs and parks cards', async () => {
  const s = site({ hasBoard: false });
  s.settings({ ...budgetOf(DAMAGE.length + 6), hermes_command: join(dirname(inject('python')), 'hermes') });
  const gateFile = join(s.home.root, 'lapsewatch/gate.json');
  const damage = (index) => (fs.rmSync(gateFile, { force: true, recursive: true }), DAMAGE[index](gateFile));
  const booked = [];
  let script = (_, count) => {
    booked.push(sessionsIn(s)[0]?.steps ?? 0);
    if (count === DAMAGE.length) return finishCard();
    damage(count);
    return quickStep();
  };
  const model = await modelServer((...given) => script(...given), { delayMs: 0 });
  const hermes = await realGateway(s, model.url, { kanban: { max_in_progress: 2, dispatch_interval_seconds: 1 } });
  const driver = await realHermes(s);
  await s.runAsync('plugin', 'install');
  damage(0);
  const [card] = await driver.create(null, [{}]);
  await until(() => [hermes.outcomesOf(card), workersOf(card)]).toEqual([['completed'], []]);
  expect(booked, 'Hermes books each call before it makes the next').toEqual([...DAMAGE.keys()]);
  const record = fs.readFileSync(join(s.home.root, `lapsewatch/runs/default.${card}.json`), 'utf8');
  expect(JSON.parse(record), 'the gate was there').toMatchObject({ runId: 1, waitingSince: null });

  // A copy that is whole on disk can still fail to load.
  fs.appendFileSync(join(s.home.root, 'profiles/writer/plugins/lapsewatch/gate.py'), '\nraise ImportError\n');
  const { stdout } = await s.runAsync('doctor').catch((failure) => failure);
  expect(stdout).toContain('ok    Gate: Hermes loads it in default, coder, reviewer,');
  expect(stdout).toContain('FIX   Gate: in writer, Hermes does not load it');

  fs.rmSync(gateFile);
  await s.runAsync('plugin', 'uninstall');
  const start = latch();
  script = () => start.opened.then(quickStep);
  const { get, post } = await s.serve();
  const cards = await driver.create(null, Array(4).fill({}));
  const started = () => cards.filter((id) => model.callsOf(id).length > 0);
  await until(started).toHaveLength(2);
  await until(() => get('/api/boards/default')).toMatchObject({
    pauses: [],
    cover: { gaps: expect.arrayContaining([expect.objectContaining({ code: 'no_gate' })]) },
    running: [{ gate: 'none' }, { gate: 'none' }],
  });

  start.open();
  await until(() => cards.map((id) => [hermes.row(id).status, workersOf(id)])).toEqual(
    Array(4).fill(['scheduled', []]),
  );
  await until(async () => (await get('/api/pauses')).pauses).toMatchObject([
    { guardrail: 'budget', effect: { waiting: 0, finishing: 0, ungated: 0, parked: 4 } },
  ]);
  expect(cards.flatMap(hermes.outcomesOf)).toEqual(['scheduled', 'scheduled']);
  expect(cards.map((id) => hermes.row(id).consecutive_failures)).toEqual([0, 0, 0, 0]);

  await hermes.stop();
  await post(`/api/pauses/${(await get('/api/pauses')).pauses[0].id}/resume`, { more: 1000 });
  await until(() => cards.map((id) => hermes.row(id).status)).toEqual(Array(4).fill('ready'));
});
