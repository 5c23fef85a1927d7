import { unixNow } from '@/lib/monitor/clock';
import { site } from '@/test/support/world';
import { expect, it } from 'vitest';

it('pauses and resumes from the command line, with a server and with none', async () => {
  const s = site();
  const [coder, writer] = ['coder', 'writer'].map((assignee) => s.board.card('Ready', unixNow(), { assignee }));
  const statuses = () => [coder, writer].map((id) => s.board.row(id).status);
  expect(s.run('pause', '--profile', 'writer', '--for', '2h')).toMatchObject({
    status: 0,
    stdout: expect.stringMatching('1 card is parked'),
  });
  expect(statuses()).toEqual(['ready', 'scheduled']);

  const server = await s.serve();
  await s.runAsync('pause');
  await expect.poll(statuses).toEqual(['scheduled', 'scheduled']);
  const { pauses } = await server.get('/api/pauses');
  expect(pauses).toMatchObject([
    { scope: 'profile', until: expect.any(Number) },
    { scope: 'home', until: null },
  ]);
  expect((await server.post(`/api/pauses/${pauses[0].id}/resume`, {})).status).toBe(200);
  await server.stop('SIGKILL');

  expect(s.run('resume', '--read-only').status).toBe(1);
  expect([s.run('resume').status, statuses()]).toEqual([0, ['ready', 'ready']]);
});
