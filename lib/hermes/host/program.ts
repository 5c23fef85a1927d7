import { forDisplay } from '@/lib/hermes/pure/error-text';
import { isPresent } from '@/lib/util/collections';
import { readOptionalTextFile } from '@/lib/util/files';
import { execFile } from 'node:child_process';
import { accessSync, constants, statSync } from 'node:fs';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import type { GatewayRecord } from './gateway';
import type { Environment } from './home';

/** Long enough for Hermes to start on a busy host. */
export const HERMES_TIMEOUT_MS = 60_000;

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function located(name: string, env: Environment): string[] | null {
  const places = name.includes('/')
    ? [name]
    : (env.PATH ?? '')
        .split(delimiter)
        .filter(isAbsolute)
        .map((folder) => join(folder, name));
  const found = places.find(isProgram);
  return found ? [found] : null;
}

/** Only a file of our own user's is trusted to name a program. */
function programOf({ folder, pid, argv: [script], isAlive }: GatewayRecord): string[] | null {
  if (
    !isAlive ||
    !script ||
    !isAbsolute(script) ||
    statSync(join(folder, 'gateway.pid'), { throwIfNoEntry: false })?.uid !== process.getuid?.()
  )
    return null;
  if (!script.endsWith('hermes_cli/main.py'))
    return basename(script) === 'hermes' && isProgram(script) ? [script] : null;
  // /proc/PID/exe would lose the virtual environment.
  const [python = ''] = readOptionalTextFile(`/proc/${pid}/cmdline`)?.split('\0') ?? [];
  return isAbsolute(python) && isProgram(python) ? [python, '-m', 'hermes_cli.main'] : null;
}

/** Every call migrates the board, so the install that runs the gateway comes before whatever is on PATH. */
export function findHermes(setting: string | null, gateways: GatewayRecord[], env: Environment): string[] | null {
  const named = setting ?? env.HERMES_BIN;
  return named ? located(named, env) : (gateways.map(programOf).find(isPresent) ?? located('hermes', env));
}

export interface Finished {
  isOk: boolean;
  stdout: string;
  /** Its last line of complaint, redacted. */
  complaint: string;
}

/** Runs `hermes` with no shell and a time limit, apart from the event loop. Whatever scopes a worker is not passed on. */
export function runHermes(
  [program = '', ...prefix]: string[],
  args: string[],
  env: Environment,
  own: Environment,
  input: string = '',
): Promise<Finished> {
  const inherited = Object.entries(env).filter(
    ([name]) => !/^HERMES_KANBAN_(?:TASK|RUN_ID|CLAIM_LOCK|BOARD|DB)$/.test(name),
  );
  const options = {
    env: { ...Object.fromEntries(inherited), ...own } as NodeJS.ProcessEnv,
    timeout: HERMES_TIMEOUT_MS,
    killSignal: 'SIGKILL' as const,
  };
  return new Promise((resolve) => {
    const child = execFile(program, [...prefix, ...args], options, (error, stdout, stderr) => {
      const said = error?.killed
        ? `it gave no answer in ${HERMES_TIMEOUT_MS / 1000} s`
        : (stderr.trim().split('\n').at(-1) ?? '');
      resolve({ isOk: !error, stdout, complaint: forDisplay(said || String(error?.code ?? '')) });
    });
    child.stdin?.on('error', () => undefined).end(input);
  });
}
