// launchd itself is not run. This launchctl refuses what the real one is documented and reported to refuse.
import { writeProgram } from '@/test/support/managed-install';
import { site } from '@/test/support/world';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { resolveOptions } from '@/lib/settings/options';
import { installService, uninstallService } from './service-command';

const LAUNCHCTL = `#!/bin/sh
cd "$HOME"
case "$*" in
  "enable gui/"*/lapsewatch) rm -f disabled ;;
  "bootstrap gui/"*.plist)
    if [ -e loaded ] || [ -e disabled ] || [ -e refusing ]; then echo 'Bootstrap failed: 5: Input/output error' >&2; exit 5; fi
    cp "$3" loaded ;;
  "bootout gui/"*/lapsewatch) [ -e loaded ] || exit 3; touch ending ;;
  "print gui/"*/lapsewatch) [ -e loaded ] || exit 113; if [ -e ending ]; then rm ending loaded; fi ;;
  load*|unload*) echo 'Load failed: 5: Input/output error' >&2 ;;
  *) exit 64 ;;
esac
`;

function onMac() {
  const s = site();
  const file = (name) => join(s.folder, name);
  writeProgram(file('bin/launchctl'), LAUNCHCTL);
  vi.stubEnv('HOME', s.folder).stubEnv('PATH', `${file('bin')}:${process.env.PATH}`);
  vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  const printed = vi.spyOn(console, 'log').mockReturnValue();
  onTestFinished(() => void vi.unstubAllEnvs().restoreAllMocks());
  writeFileSync(file('settings.yaml'), '{}');
  const install = (port = 9120) => {
    const flags = { home: s.home.root, dataDir: s.dataDir, config: file('settings.yaml'), port };
    return installService(flags, resolveOptions(flags, {}), s.folder, false);
  };
  return { file, install, said: () => printed.mock.calls.join('\n') };
}

it('starts an agent that was disabled, replaces it once launchd has let go, and removes it', async () => {
  const { file, install, said } = onMac();
  writeFileSync(file('disabled'), '');
  await install(9001);
  await install(9002);
  expect(said()).toContain('Started it, at http://127.0.0.1:9002');
  expect(readFileSync(file('loaded'), 'utf8')).toContain('9002');
  await uninstallService();
  expect(['loaded', 'Library/LaunchAgents/lapsewatch.plist'].map(file).filter(existsSync)).toEqual([]);
});

it('fails with launchd’s reason when the agent is refused', async () => {
  const { file, install, said } = onMac();
  writeFileSync(file('refusing'), '');
  await expect(install()).rejects.toThrow(/Bootstrap failed: 5[^]*launchctl bootstrap gui\/\d+ /);
  expect(said()).not.toContain('Started');
});

it('removes an agent that is not loaded without complaint', async () => {
  const { file, install, said } = onMac();
  await install();
  rmSync(file('loaded'));
  await uninstallService();
  expect(said()).toContain('Removed');
});
