import { NOW, world } from '@/test/support/world';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { resolveHome } from './home';

it.each([
  [{}, { root: '/u/.hermes', kanbanRoot: '/u/.hermes', pinnedFile: null }],
  [{ HERMES_HOME: '/u/.hermes/anything/below' }, { root: '/u/.hermes' }],
  [{ HERMES_HOME: '/srv/h/profiles/coder' }, { root: '/srv/h' }],
  [
    { HERMES_HOME: '/srv/h', HERMES_KANBAN_HOME: ' /srv/k ' },
    { root: '/srv/h', kanbanRoot: '/srv/k' },
  ],
  [{ HERMES_KANBAN_DB: '/srv/one.db' }, { root: '/u/.hermes', pinnedFile: '/srv/one.db' }],
])('finds the home from %j', (env, home) => {
  expect(resolveHome({}, { HOME: '/u', ...env })).toMatchObject(home);
});

it('notices boards that appear, are archived or are moved away', () => {
  const w = world();
  const boards = join(w.home.root, 'kanban/boards');
  const listed = () => (w.look(), w.service.boards().map(({ slug, name }) => `${slug} ${name}`));
  expect(listed()).toEqual(['default Default']);

  for (const slug of ['alpha', 'beta']) w.home.board(slug);
  mkdirSync(join(boards, 'not a slug'));
  writeFileSync(join(boards, 'alpha/board.json'), '\uFEFF{"name": "Équipe"}\r\n');
  expect(listed()).toEqual(['default Default', 'alpha Équipe', 'beta beta']);

  writeFileSync(join(boards, 'alpha/board.json'), '{"archived": true}');
  renameSync(join(boards, 'beta'), join(boards, '_archived'));
  expect(listed()).toEqual(['default Default']);
});

it('uses Hermes’s defaults for a config that is not YAML, and says so', () => {
  const w = world();
  writeFileSync(join(w.home.root, 'config.yaml'), 'kanban: [unclosed');
  expect(w.look()).toMatchObject({
    problems: [{ code: 'hermes_config' }],
    hermes: { values: { intervalSeconds: 60 } },
  });
});

it('searches literally and in any case, filters, and pages without gaps', async () => {
  const w = world();
  for (let index = 0; index < 120; index += 1)
    w.board.card(`Card ${index}`, NOW, { tenant: index % 2 ? 'odd' : 'even' });
  w.board.card('Écrire 100% [draft]*', NOW, { assignee: 'writer', status: 'done' });
  const titles = async (query) => (await w.service.cards('default', query)).cards.map(({ title }) => title);
  for (const query of [{ q: 'éCRIRE' }, { q: '%' }, { q: '[draft]*' }, { profile: 'Writer' }, { status: 'done' }]) {
    expect(await titles(query)).toEqual(['Écrire 100% [draft]*']);
  }
  expect(await titles({ q: "' OR 1=1 --" })).toEqual([]);

  const first = await w.service.cards('default', { tenant: 'odd' });
  const second = await w.service.cards('default', { tenant: 'odd', cursor: Number(first.nextCursor) });
  expect(new Set([...first.cards, ...second.cards].map(({ id }) => id)).size).toBe(60);
  expect(second.nextCursor).toBeNull();
});
