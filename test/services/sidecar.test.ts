// What the compose files rest on, in Linux namespaces and under Hermes's uid. Docker itself is not run.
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
function doctorIn({ namespaces = [], uid = HERMES_UID, host = undefined, beatAt = unixNow() }) {
  const s = site();
  s.home.gateway(beatAt, { start_time: Number(startTicksOf(process.pid)) });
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
    expect(doctorIn(options).output).toMatch(
      /ok +Board default: 1 card[^]*note +Worker pids: 1 of 1 cannot be checked/,
    );
  });

  it('that shares only files tells a beating gateway from one whose container has died', () => {
    const apart = { namespaces: ['--pid', '--fork', '--mount-proc', '--uts'], host: 'lapsewatch' };
    expect(doctorIn(apart).output).toMatch(/ok +Gateway: up/);
    expect(doctorIn({ ...apart, beatAt: unixNow() - 200 }).output).toMatch(/FIX +Gateway: dead/);
  });

  it('under another uid is told so, and leaves no file that would lock Hermes out', () => {
    const { output, files } = doctorIn({ uid: HERMES_UID + 1 });
    expect(output).toMatch(/wrong_user[^]*FIX +File owners/);
    expect(files).not.toContain('kanban.db-shm');
  });
});

describe('the compose file', () => {
  const { gateway, lapsewatch, ...others } = parse(shipped('compose.yml')).services;

  it('can start no gateway of its own, and gives Hermes’s the same user as Lapsewatch', () => {
    expect([Object.keys(gateway), others]).toEqual([['environment'], {}]);
    expect(lapsewatch.user).toBe(`${gateway.environment.HERMES_UID}:${gateway.environment.HERMES_GID}`);
  });

  it('ties Lapsewatch to nothing that ends with Hermes’s container', () => {
    expect(['pid', 'network_mode', 'ipc', 'depends_on'].filter((key) => key in lapsewatch)).toEqual([]);
  });

  it('shares pids and the host name only together', () => {
    const shared = parse(shipped('compose.shared-pids.yml')).services;
    expect(shared.lapsewatch).toMatchObject({ pid: 'service:gateway', hostname: shared.gateway.hostname });
    expect(lapsewatch.hostname).not.toBe(shared.gateway.hostname);
  });
});
