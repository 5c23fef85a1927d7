import { forDisplay } from '@/lib/hermes/pure/error-text';
import { execFile } from 'node:child_process';
import type { Environment } from './home';

/** Long enough for Hermes to start on a busy host. */
export const HERMES_TIMEOUT_MS = 60_000;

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
      const code = typeof error?.code === 'number' ? `exit code ${error.code}` : (error?.code ?? error?.signal ?? '');
      resolve({ isOk: !error, stdout, complaint: forDisplay(said || code) });
    });
    child.stdin?.on('error', () => undefined).end(input);
  });
}
