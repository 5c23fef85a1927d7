import { ending } from '@/lib/demo/sim-endings';
import { addAudit } from '@/lib/store/audit';
import { alerting } from '@/test/support/alerting';
import { HIDING_PLACES, secrets } from '@/test/support/secrets';
import { asking, ended, rejectedKey, running } from '@/test/support/stories';
import { HOUR, NOW, OPERATOR, VIEWER, world } from '@/test/support/world';
import fc from 'fast-check';
import { expect, it } from 'vitest';

it('lets no secret reach a viewer, the CSV, metrics or an alert', async () => {
  const seed = 22;
  const { w, hook, run } = await alerting();
  const planted = fc.sample(secrets, { seed, numRuns: HIDING_PLACES.length, unbiased: true });
  const texts = HIDING_PLACES.map((place, index) => `Use ${place(planted[index])}`);
  const root = w.board.card(texts[seed], NOW - HOUR);
  const cards = texts.flatMap((text) => {
    const cells = { title: text, body: text };
    const handoff = { ...ending.completed({ note: text, changed_files: [text] }), summary: text };
    const own = [
      ended(w.board, NOW - 50, handoff, { ...cells, result: text, parents: [root] }),
      ended(w.board, NOW - 50, ending.spawnFailed(text), cells),
      asking(w.board, NOW - HOUR, text, cells),
      running(w.board, NOW, { ...cells, age: 5 * HOUR, silent: 3500 }),
    ];
    w.board.comment(own[0], NOW - 40, 'coder', text);
    return own;
  });
  const stopped = texts.map((title) => rejectedKey(w.board, NOW - 50, { title }));
  w.look();
  await run(600, undefined, 100);
  await w.unblock(stopped.slice(0, 3), texts[seed]);
  w.look();

  const { service } = w;
  const waves = await service.waves({});
  const answers = {
    boards: service.boards(),
    live: service.live([]),
    history: await service.history('default', {}),
    cards: await service.cards('default', {}),
    found: await service.findCards('Use'),
    card: await Promise.all(cards.map((id) => service.card('default', id, VIEWER))),
    comments: await Promise.all(cards.map((id) => service.comments('default', id, undefined, VIEWER))),
    controls: await Promise.all(cards.slice(0, 4).map((id) => service.controls('default', id, VIEWER).catch(String))),
    triage: service.triage(undefined, VIEWER),
    audit: service.audit(undefined, VIEWER),
    runs: await service.runs({}),
    waves,
    wave: await service.wave('default', root),
    spend: await service.spend({}),
    csv: await new Response((await service.spendCsv({})).body).text(),
    metrics: await service.metrics(),
    alerts: hook.alerts(),
  };
  for (const [name, answer] of Object.entries(answers)) {
    const text = JSON.stringify(answer);
    expect(
      planted.filter((secret) => text.includes(secret.slice(3))),
      name,
    ).toEqual([]);
  }
  for (const name of ['live', 'cards', 'card', 'comments', 'triage', 'audit', 'runs', 'wave', 'csv', 'alerts'])
    expect(JSON.stringify(answers[name]), name).toContain('[redacted]');
  for (const secret of planted) expect((await service.findCards(secret.slice(0, 8))).cards).toEqual([]);
});

it('searches a title as it is shown', async () => {
  const w = world();
  const id = w.board.card('Fix DB_PASS=red7Quartz now', NOW);
  w.look();
  const found = async (q) => (await w.service.cards('default', { q })).cards.map((card) => card.id);
  for (const q of ['fix db_pass', 'NOW', id]) expect(await found(q)).toEqual([id]);
  for (const q of ['DB_PASS=r', 'red', 'quartz']) expect(await found(q)).toEqual([]);
});

it('keeps what hermes said in an older audit entry from viewers', async () => {
  const w = world();
  const cardId = w.board.card('A card', NOW);
  w.look();
  const detail = 'It was not assigned to writer. Hermes said: no access to\n/srv/private';
  const { store } = w.monitor;
  store.write(() =>
    addAudit(store, 1, { action: 'reassign', cardId, at: NOW, actor: 'lead', result: 'failed', detail }),
  );
  expect(w.service.audit(undefined, OPERATOR).entries).toMatchObject([{ detail }]);
  const shown = [{ detail: 'It was not assigned to writer.' }];
  expect(w.service.audit(undefined, VIEWER).entries).toMatchObject(shown);
  expect((await w.service.card('default', cardId, VIEWER)).audit).toMatchObject(shown);
  expect(w.service.audit(undefined, VIEWER, { q: 'private' }).entries).toEqual([]);
});

it('restores spoiled titles from the board, and masks again those of cards that are gone', async () => {
  const w = world();
  const [kept, gone] = ['Add --token flag', 'Gone'].map((title) => rejectedKey(w.board, NOW - 50, { title }));
  w.look();
  await w.unblock([kept, gone]);
  w.look();
  w.board.run('DELETE FROM tasks WHERE id = ?', gone);
  const tables = ['runs', 'card_events', 'audit'];
  const { store } = w.monitor;
  store.write(() => {
    for (const table of tables)
      store.run(`UPDATE ${table} SET title = iif(card_id = ?, 'Add --token [redacted]', 'Set DB_PASS=hunter2')`, kept);
    store.run('UPDATE marks SET value = 0');
  });
  w.shutDown();
  w.look();
  for (const table of tables) {
    expect(w.monitor.store.all(`SELECT DISTINCT title FROM ${table} ORDER BY title`), table).toEqual([
      { title: 'Add --token flag' },
      { title: 'Set DB_PASS=[redacted]' },
    ]);
  }
});
