import { addAudit } from '@/lib/store/audit';
import { NOW, VIEWER, world } from '@/test/support/world';
import { expect, it } from 'vitest';

it('refuses a mistyped status, but not one that Hermes or this board has', async () => {
  const w = world();
  const id = w.board.card('A card', NOW, { status: 'parked' });
  w.look();
  await expect(w.service.cards('default', { status: 'runing' })).rejects.toMatchObject({ status: 400 });
  expect((await w.service.cards('default', { status: 'running' })).cards).toEqual([]);
  expect((await w.service.cards('default', { status: 'parked' })).cards).toMatchObject([{ id }]);
});

it.each([
  [250, 250],
  [1001, 1000],
])('counts all %i children, and lists %i', async (count, listed) => {
  const w = world();
  const root = w.board.card('Root', NOW);
  w.board.run('BEGIN');
  for (let index = 0; index < count; index += 1) w.board.card('Child', NOW, { parents: [root] });
  w.board.run('COMMIT');
  w.look();
  const { children, childCount, parentCount } = await w.service.card('default', root, VIEWER);
  expect([children.length, childCount, parentCount]).toEqual([listed, count, 0]);
});

it.each([
  [50, false],
  [51, true],
])('says whether any of %i actions is left out', async (count, isCut) => {
  const w = world();
  const cardId = w.board.card('A card', NOW);
  w.look();
  const { store } = w.monitor;
  store.write(() => {
    for (let at = NOW - count; at < NOW; at += 1)
      addAudit(store, 1, { action: 'hold', cardId, at, actor: 'lead', result: 'done' });
  });
  const { audit, hasOlderAudit } = await w.service.card('default', cardId, VIEWER);
  expect([audit.length, hasOlderAudit]).toEqual([50, isCut]);
});

it.each([
  ['cafe', ['Café menu', 'Cafe\u0301 bill', 'CAFE sign']],
  ['CAFÉ sign', ['CAFE sign']],
  ['strasse', ['Straße']],
  ['οδος', ['Οδός']],
  ['か', []],
  ['cafes', []],
])('finds “%s” whatever the case and the accents', async (q, found) => {
  const w = world();
  for (const title of ['がぎ', 'Οδός', 'Straße', 'CAFE sign', 'Cafe\u0301 bill', 'Café menu']) {
    const cardId = w.board.card(title, NOW);
    const { store } = w.monitor;
    store.write(() => addAudit(store, 1, { action: 'hold', cardId, title, at: NOW, actor: 'lead', result: 'done' }));
  }
  w.look();
  const titles = (list) => list.map(({ title }) => title);
  expect(titles((await w.service.cards('default', { q })).cards)).toEqual(found);
  expect(titles(w.service.audit('default', VIEWER, { q }).entries)).toEqual(found);
});
