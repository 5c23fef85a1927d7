// The commands that may be `hermes`, best first. None is known to work until it has been run.
import { readOptionalTextFile } from '@/lib/util/files';
import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import type { GatewayRecord } from './gateway';
import type { Environment } from './home';

export interface Candidate {
  program: string[];
  /** The operator chose it. */
  isNamed?: boolean;
  /** The gateway that it was learnt from. After an upgrade the same words can run another install. */
  gatewayPid?: number | null;
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return isAbsolute(path) && statSync(path).isFile();
  } catch {
    return false;
  }
}

export const isOwnFile = (path: string): boolean => {
  try {
    return statSync(path).uid === (process.getuid?.() ?? 0);
  } catch {
    return false;
  }
};

const onPath = (name: string, env: Environment): string[] =>
  (env.PATH ?? '')
    .split(delimiter)
    .map((folder) => join(folder, name))
    .filter(isProgram);

/** Only a file of our own user's is trusted to name a program. */
function programsOf({ folder, pid, argv: [script], isAlive }: GatewayRecord): string[][] {
  if (!isAlive || !script || !isOwnFile(join(folder, 'gateway.pid'))) return [];
  if (!script.endsWith('hermes_cli/main.py')) return basename(script) === 'hermes' ? [[script]] : [];
  // A managed install keeps a launcher beside its code, and its bare interpreter cannot import Hermes.
  const launcher = join(script, '../../.hermes/bin/hermes');
  // /proc/PID/exe would lose the virtual environment.
  const [python = ''] = readOptionalTextFile(`/proc/${pid}/cmdline`)?.split('\0') ?? [];
  return [[launcher], [python, '-m', 'hermes_cli.main']];
}

/** Every call migrates the board, so the install that runs the gateway comes before whatever is on PATH. */
export function candidatesFor(setting: string | null, gateways: GatewayRecord[], env: Environment): Candidate[] {
  const named = [setting, env.HERMES_BIN].flatMap((name) =>
    name ? { program: [name.includes('/') ? name : (onPath(name, env)[0] ?? name)], isNamed: true } : [],
  );
  const ofGateways = gateways.flatMap((gateway) =>
    programsOf(gateway)
      .filter(([path = '']) => isProgram(path))
      .map((program) => ({ program, gatewayPid: gateway.pid })),
  );
  return [...named, ...ofGateways, ...onPath('hermes', env).map((path) => ({ program: [path] }))].filter(
    ({ program }, place, all) => all.findIndex((other) => other.program.join() === program.join()) === place,
  );
}
