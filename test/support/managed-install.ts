import { unixNow } from '@/lib/monitor/clock';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { join as shellJoin } from 'shlex';
import { onTestFinished } from 'vitest';

export function writeProgram(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
  return path;
}

/** Like the real one, it cannot start without the packages that the home keeps for it. */
const MAIN = `
import os, sys
home = os.environ['HERMES_HOME']
if not os.path.isdir(home + '/installs'):
    sys.exit('no packages in this home')
if sys.argv[1] == 'gateway':
    print('up', flush=True)
    sys.stdin.read()
else:
    print(*sys.argv[1:], file=open(home + '/calls', 'a'))
`;

/** A stand-in for 0.23's managed install, with its gateway up: a bare interpreter, and a script that shows it the code. */
export async function managedInstall({ folder, home }) {
  const install = join(folder, 'install');
  const main = writeProgram(join(install, 'hermes_cli/main.py'), MAIN);
  mkdirSync(join(home.root, 'installs'));
  const python = spawnSync('python3', ['-c', 'import sys; print(sys._base_executable, end="")']).stdout.toString();
  const bootstrap = `import sys, runpy; sys.path.insert(0, ${JSON.stringify(install)}); runpy.run_module('hermes_cli.main')`;
  const words = ['-I', '-c', bootstrap];
  const launcher = `#!/bin/sh\nexec ${shellJoin([python, ...words])} "$@"\n`;

  const gateway = spawn(python, [...words, 'gateway', 'run'], { env: { HERMES_HOME: home.root } });
  onTestFinished(() => void gateway.kill());
  await once(gateway.stdout, 'data');
  home.gateway(unixNow(), { pid: gateway.pid, argv: [main, 'gateway', 'run'] });
  const log = join(home.root, 'calls');
  return {
    install,
    launcher,
    script: writeProgram(join(folder, 'bin/hermes'), launcher),
    calls: () => (existsSync(log) ? readFileSync(log, 'utf8').trim().split('\n') : []),
  };
}
