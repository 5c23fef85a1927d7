import { realHands } from '@/lib/hermes/write/hands';
import { managedInstall, writeProgram } from '@/test/support/managed-install';
import { site } from '@/test/support/world';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readDispatcherConfig } from './dispatcher-config';
import { HermesFinder } from './finder';
import { resolveHome } from './home';

function finding(s, setting = null, more = {}) {
  const env = { PATH: join(s.folder, 'bin'), ...more };
  const home = resolveHome({ home: s.home.root }, {});
  const time = { ms: 0 };
  const gateways = () => readDispatcherConfig(home, env).gateways;
  const finder = new HermesFinder({ setting, gateways, home, env }, () => time.ms);
  return { finder, time, hands: realHands(home, finder.program, env) };
}

const script = (s, name, text = '') => writeProgram(join(s.folder, name), `#!/bin/sh\n${text}\n`);

describe.runIf(process.platform === 'linux')('on a managed install', () => {
  it('passes over the gateway’s bare interpreter, and acts through the script on PATH after one trial', async () => {
    const s = site();
    const { script, calls } = await managedInstall(s);
    const { finder, hands } = finding(s);
    expect([hands.hasHermes(), calls()]).toEqual([true, []]);
    expect(await hands.assign({ slug: 'default', file: s.board.file }, 't_1', 'writer')).toBe('');
    expect(await finder.find()).toEqual({
      program: [script],
      failures: [expect.stringMatching(/-m hermes_cli.main does not run: .*ModuleNotFoundError/)],
      isNamedBroken: false,
    });
    expect(calls()).toEqual(['kanban --help', 'kanban --board=default assign -- t_1 writer']);
  });

  it('prefers the install’s own launcher to PATH', async () => {
    const s = site();
    const { install, launcher } = await managedInstall(s);
    const own = writeProgram(join(install, '.hermes/bin/hermes'), launcher);
    expect(await finding(s).finder.find()).toMatchObject({ program: [own], failures: [] });
  });

  it('keeps to a gateway’s interpreter that can import Hermes', async () => {
    const s = site();
    const { install } = await managedInstall(s);
    expect(await finding(s, null, { PYTHONPATH: install }).finder.find()).toMatchObject({
      program: [expect.stringContaining('python'), '-m', 'hermes_cli.main'],
      failures: [],
    });
  });
});

it('goes from the setting to HERMES_BIN, and says that the setting is broken', async () => {
  const s = site();
  const [HERMES_BIN] = [script(s, 'other'), script(s, 'bin/hermes')];
  expect(await finding(s, script(s, 'named', 'exit 3'), { HERMES_BIN }).finder.find()).toEqual({
    program: [HERMES_BIN],
    failures: [expect.stringMatching(/named does not run: exit code 3$/)],
    isNamedBroken: true,
  });
});

it('shows a trial no board', async () => {
  const s = site();
  const seen = join(s.folder, 'seen');
  script(s, 'bin/hermes', `echo "$HERMES_KANBAN_DB $HERMES_KANBAN_HOME" > ${seen}`);
  await finding(s, null, { HERMES_KANBAN_DB: s.board.file, HERMES_KANBAN_HOME: s.home.root }).finder.find();
  expect(readFileSync(seen, 'utf8')).toMatch(/^ \/\S+\n$/);
  expect(readFileSync(seen, 'utf8')).not.toContain(s.folder);
});

it('tries a failed command again after a minute, and offers no action until it works', async () => {
  const s = site();
  const { finder, hands, time } = finding(s);
  expect(hands.hasHermes()).toBe(false);
  script(s, 'bin/hermes', 'exit 1');
  expect((await finder.find()).program).toBeNull();

  const mended = script(s, 'bin/hermes');
  time.ms = 59_999;
  expect([hands.hasHermes(), (await finder.find()).program]).toEqual([false, null]);
  time.ms = 60_000;
  expect([hands.hasHermes(), (await finder.find()).program, hands.hasHermes()]).toEqual([false, [mended], true]);
});

it('notices within ten minutes that a command has broken, and at once that it has gone', async () => {
  const s = site();
  const { finder, hands, time } = finding(s);
  const hermes = script(s, 'bin/hermes');
  await finder.find();
  script(s, 'bin/hermes', 'exit 1');
  time.ms = 599_999;
  expect(await finder.program()).toEqual([hermes]);
  time.ms = 600_000;
  expect(await finder.program()).toBeNull();
  rmSync(hermes);
  expect([hands.hasHermes(), (await finder.find()).failures]).toEqual([false, []]);
});
