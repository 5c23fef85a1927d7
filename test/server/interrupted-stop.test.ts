import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/lib/monitor/clock';
import { runningProcess } from '@/test/support/processes';
import { site } from '@/test/support/world';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';

it.runIf(process.platform === 'linux')(
  'finishes, at its next start, a retry that a crash cut off after the card was parked',
  async () => {
    const s = site();
    const { id, runId, worker } = await runningProcess(s.board, unixNow());
    const [hermes, called] = [join(s.folder, 'hermes'), join(s.folder, 'called')];
    writeFileSync(
      hermes,
      `#!/bin/sh\n[ "$2" = --help ] && exit\necho "$HERMES_KANBAN_TASK $HERMES_KANBAN_RUN_ID $*" > ${called}\nkill -9 $PPID\n`,
      { mode: 0o700 },
    );
    s.settings({ hermes_command: './hermes' });

    const dying = await s.serve();
    await expect(dying.post(`/api/boards/default/cards/${id}/actions`, { action: 'retry', runId })).rejects.toThrow();
    expect(readFileSync(called, 'utf8')).toBe(`${id} ${runId} kanban --board=default schedule -- ${id}\n`);
    s.board.end(id, unixNow(), ending.scheduled);
    expect(worker.isAlive()).toBe(true);

    const { get } = await s.serve();
    await expect.poll(() => get('/api/audit')).toMatchObject({ entries: [{ action: 'retry', result: 'done' }] });
    expect([worker.isAlive(), s.board.row(id).status]).toEqual([false, 'ready']);
  },
);

it('refuses a second server for one home and data folder, naming the first, and lets another home share the folder', async () => {
  const [s, other] = [site(), site()];
  const first = await s.serve();
  const { status, stderr } = s.run('--port', '0');
  expect([status, stderr]).toEqual([1, expect.stringContaining(`at ${first.url}`)]);
  expect(await (await other.serve(['--data-dir', s.dataDir])).get('/api/health')).toEqual({ ok: true });
  await first.stop('SIGKILL');
  expect(await (await s.serve()).get('/api/health')).toEqual({ ok: true });
});
