import { ending } from '@/lib/demo/sim-endings';
import { ended, rejectedKey } from '@/test/support/stories';
import { NOW, OPERATOR, VIEWER, world } from '@/test/support/world';
import { expect, it } from 'vitest';

const KEY = 'sk-live-1234567890abcdef';

it('masks a key in a title, a note, a metadata key and changed_files, for everyone', async () => {
  const w = world();
  const metadata = { [KEY]: 'found', changed_files: [`keys/${KEY}.txt`] };
  const [done] = [1, 2].map(() => ended(w.board, NOW - 50, ending.completed(metadata), { title: `Rotate ${KEY}` }));
  const stopped = rejectedKey(w.board, NOW - 50, { title: `Use ${KEY}` });
  const before = w.look();
  await w.unblock([stopped], `The new one is ${KEY}`);

  const { service } = w;
  const seen = [
    before,
    await service.card('default', done, OPERATOR),
    await service.card('default', stopped, OPERATOR),
    await service.cards('default', {}),
    await service.spend({}),
    await new Response((await service.spendCsv({})).body).text(),
    service.audit(undefined, OPERATOR),
  ];
  for (const answer of seen.map((answer) => JSON.stringify(answer))) {
    expect(answer).toContain('[redacted]');
    expect(answer).not.toContain(KEY);
  }
});

it('shows a viewer no error text on a card, wherever it was copied to', async () => {
  const w = world();
  const error = 'disk /srv/secret-project is full';
  const id = ended(w.board, NOW - 50, { ...ending.spawnFailed(error), summary: error, payload: { reason: error } });
  w.board.comment(id, NOW - 40, 'dispatcher', `Could not start: ${error}`);
  w.board.comment(id, NOW - 30, 'lead', 'I will look tomorrow.');
  w.look();
  const textFor = async (viewer) => JSON.stringify(await w.service.card('default', id, viewer));
  expect(await textFor(OPERATOR)).toContain(error);
  expect(await textFor(VIEWER)).not.toContain('secret-project');
  expect(await textFor(VIEWER)).toContain('I will look tomorrow.');
});
