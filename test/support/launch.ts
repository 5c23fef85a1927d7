import { spawn, spawnSync, type ChildProcess, type SpawnSyncReturns } from 'node:child_process';
import { once } from 'node:events';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../..');
export const BIN = join(ROOT, 'bin/lapsewatch.js');

/** Keeps the command away from the real user's Hermes home, settings and data. */
export const envIn = (folder: string): NodeJS.ProcessEnv => ({
  PATH: process.env.PATH,
  HOME: folder,
  TMPDIR: process.env.TMPDIR,
  TZ: 'UTC',
  NODE_ENV: 'production',
});

export function runCommand(folder: string, args: string[]): SpawnSyncReturns<string> {
  return spawnSync(process.execPath, [BIN, ...args], {
    env: envIn(folder),
    cwd: folder,
    encoding: 'utf8',
    timeout: 30_000,
  });
}

export interface Launched {
  url: string;
  port: string;
  child: ChildProcess;
  output: () => string;
  stop: (signal?: NodeJS.Signals) => Promise<number | null>;
}

/** Starts the real command on a free loopback port, unless `args` names one. */
export async function launch(
  folder: string,
  args: string[],
  nodeArgs: string[] = [],
  bin: string = BIN,
): Promise<Launched> {
  const child = spawn(process.execPath, [...nodeArgs, bin, '--port', '0', ...args], {
    env: envIn(folder),
    cwd: folder,
    stdio: ['ignore', 'pipe', 'pipe', 'ipc'],
  });
  const exited = once(child, 'exit');
  let output = '';
  const port = await new Promise<string>((found, failed) => {
    const read = (chunk: Buffer): void => {
      output += chunk;
      const listening = /is at http:\S+:(\d+),/.exec(output)?.[1];
      if (listening) found(listening);
    };
    child.stdout?.on('data', read);
    child.stderr?.on('data', read);
    void exited.then(() => failed(new Error(`Lapsewatch exited: ${output}`)));
  });
  const stop = async (signal: NodeJS.Signals = 'SIGKILL'): Promise<number | null> => {
    child.kill(signal);
    await exited;
    return child.exitCode;
  };
  return { url: `http://127.0.0.1:${port}`, port, child, output: () => output, stop };
}
