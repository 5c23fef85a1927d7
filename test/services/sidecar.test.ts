// What deploy/compose.yml rests on, in Linux namespaces and under Hermes's uid. Docker itself is not run.
import { ownPidSpace, startTicksOf } from '@/lib/hermes/host/processes';
import { unixNow } from '@/lib/monitor/clock';
import { ROOT } from '@/test/support/launch';
import { running } from '@/test/support/stories';
import { site } from '@/test/support/world';
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { shipped } from './programs';

const HERMES_UID = 10000;
const asRoot = (...words) =>
  spawnSync('env', [...(process.getuid() === 0 ? [] : ['sudo']), ...words], { encoding: 'utf8' });
const hasNamespaces = asRoot('unshare', '--pid', '--fork', '--mount-proc', '--uts', 'true').status === 0;

/** A home with one live worker, which is this process. The product is mounted where any uid can read it. */
function doctorIn({ namespaces = [], uid = HERMES_UID, host = undefined }) {
  const s = site();
  const id = running(s.board, unixNow());
  s.board.set(id, { worker_started_at: `${ownPidSpace()}|${startTicksOf(process.pid)}` });
  s.home.close();
  mkdirSync(join(s.folder, 'app'));
  writeFileSync(join(s.folder, 'node'), '');
  chmodSync(s.folder, 0o777);
  asRoot('chown', '-R', String(HERMES_UID), s.home.root);
  asRoot('chmod', '-R', 'a+rwX', s.home.root);
  const script = `cd "$1" && mount --bind "$2" app && mount --bind "$3" node && ${host ? `hostname ${host} &&` : ''}
    setpriv --reuid ${uid} --regid ${uid} --clear-groups env -i HOME="$1" ./node app/bin/lapsewatch.js doctor --home home`;
  const { stdout, stderr } = asRoot(
    'unshare',
    '--mount',
    ...namespaces,
    'sh',
    '-c',
    script,
    'sh',
    s.folder,
    ROOT,
    process.execPath,
  );
  return { output: stdout + stderr, files: readdirSync(s.home.root) };
}

describe.runIf(hasNamespaces)('a sidecar', () => {
  it('that shares the uid, the pids and the host name can check workers', () => {
    expect(doctorIn({}).output).toMatch(/ok +Board default: 1 card[^]*ok +File owners.*\nok +Worker pids/);
  });

  it.each([
    ['pids', { namespaces: ['--pid', '--fork', '--mount-proc'] }],
    ['a host name', { namespaces: ['--uts'], host: 'sidecar' }],
  ])('with %s of its own reads the board, and says that it cannot', (_, options) => {
    expect(doctorIn(options).output).toMatch(/ok +Board default: 1 card[^]*FIX +Worker pids: 1 of 1 cannot be checked/);
  });

  it('under another uid is told so, and leaves no file that would lock Hermes out', () => {
    const { output, files } = doctorIn({ uid: HERMES_UID + 1 });
    expect(output).toMatch(/wrong_user[^]*FIX +File owners/);
    expect(files).not.toContain('kanban.db-shm');
  });
});

it('the compose file shares all three with Hermes', () => {
  const { hermes, lapsewatch } = parse(shipped('compose.yml')).services;
  expect(lapsewatch).toMatchObject({
    pid: 'service:hermes',
    hostname: hermes.hostname,
    image: hermes.image,
    user: expect.stringContaining(String(HERMES_UID)),
  });
  expect(lapsewatch.volumes).toContain(hermes.volumes[0]);
});
