import { forDisplay } from '@/lib/hermes/pure/error-text';
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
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
export async function runHermes(
  [program = '', ...prefix]: string[],
  args: string[],
  env: Environment,
  own: Environment,
  input: string = '',
  timeoutMs: number = HERMES_TIMEOUT_MS,
): Promise<Finished> {
  const inherited = Object.entries(env).filter(
    ([name]) => !/^HERMES_KANBAN_(?:TASK|RUN_ID|CLAIM_LOCK|BOARD|DB)$/.test(name),
  );
  // In a group of its own, so that giving up on a wrapper script also ends the `hermes` behind it.
  const child = spawn(program, [...prefix, ...args], {
    env: { ...Object.fromEntries(inherited), ...own } as NodeJS.ProcessEnv,
    detached: process.platform !== 'win32',
  });
  child.stdin.on('error', () => undefined).end(input);
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const [[code, killedBy], stdout, stderr] = await Promise.all([
      once(child, 'close', { signal }),
      text(child.stdout),
      text(child.stderr),
    ]);
    const ending = code === 0 ? '' : (killedBy ?? `exit code ${code}`);
    return { isOk: code === 0, stdout, complaint: forDisplay(stderr.trim().split('\n').at(-1) || ending) };
  } catch (error) {
    if (signal.aborted) endGroup(child);
    const said = signal.aborted ? `it gave no answer in ${timeoutMs / 1000} s` : (error as NodeJS.ErrnoException).code;
    return { isOk: false, stdout: '', complaint: forDisplay(said ?? '') };
  }
}

function endGroup(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(-child.pid, 'SIGKILL');
  } catch {
    // Windows has no groups, and elsewhere it has just gone.
    child.kill('SIGKILL');
  }
}
