import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ServiceFile } from './service-files';

/** launchd gives a service 20 s to end before it kills it. */
const PATIENCE_MS = 30_000;
const LOOK_MS = 200;

/** Runs the commands until one fails, and returns what that one said. */
function failureOf(commands: string[][]): string | null {
  for (const [program = '', ...args] of commands) {
    const { status, error, stderr } = spawnSync(program, args, { encoding: 'utf8', timeout: PATIENCE_MS });
    if (status !== 0) return error?.message ?? (stderr.trim().split('\n')[0] || `${program} exited with ${status}`);
  }
  return null;
}

/** Returns why it failed, if it did. */
export const startService = ({ start, isLoaded }: ServiceFile): string | null =>
  failureOf(isLoaded ? [...start, isLoaded] : start);

/** Resolves to why it failed, if it did. Until launchd has let go of a service, it refuses to start it again. */
export async function stopService({ stop, isLoaded }: ServiceFile): Promise<string | null> {
  const failure = failureOf(stop);
  if (!isLoaded) return failure;
  const deadline = performance.now() + PATIENCE_MS;
  // `bootout` also fails for a service that was not loaded, or is still ending, so only this look can tell.
  while (failureOf([isLoaded]) === null) {
    if (performance.now() > deadline) return failure ?? 'it is still running';
    await sleep(LOOK_MS);
  }
  return null;
}
