import { expandPath, resolveHome } from '@/lib/hermes/host/home';
import { unique } from '@/lib/util/collections';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { join as shellJoin } from 'shlex';
import { assertUsable } from './open-monitor';
import type { Flags, Options } from './options';
import { addressOf } from './serve';
import { serviceFileFor, type Launch } from './service-files';
import { UsageError } from './usage-error';

const CARRIED =
  /^(?:HERMES_(?:KANBAN_HOME|KANBAN_DB|BIN)|(?:HTTPS?|NO)_PROXY|(?:https?|no)_proxy|NODE_EXTRA_CA_CERTS)$/;

/** A service starts with another PATH and in another folder, so every path is made absolute. */
function launchOf(flags: Flags, options: Options, packageRoot: string): Launch {
  const given = {
    '--home': flags.home && expandPath(flags.home),
    '--db': flags.db && expandPath(flags.db),
    '--config': options.settingsFile,
    '--data-dir': options.dataDir,
    '--host': flags.host,
    '--port': flags.port?.toString(),
    '--log-level': flags.logLevel,
  };
  const args = Object.entries(given).flatMap(([flag, value]) => (value ? [flag, value] : []));
  const carried = Object.entries(process.env).flatMap(([name, value]) =>
    value && CARRIED.test(name) ? [[name, value] as const] : [],
  );
  const folders = [dirname(process.execPath), ...(process.env.PATH ?? '').split(delimiter)].filter(
    (folder) => isAbsolute(folder) && !folder.includes('node_modules'),
  );
  return {
    command: [
      process.execPath,
      // As in `npm start`: it saves about 25 MB, and cannot be set once Node has started.
      '--max-semi-space-size=8',
      join(packageRoot, 'bin/lapsewatch.js'),
      ...args,
      ...(flags.readOnly ? ['--read-only'] : []),
    ],
    // Naming the home makes a missing one an error, never the demo.
    env: {
      PATH: unique(folders).join(delimiter),
      HERMES_HOME: resolveHome(options, process.env).root,
      ...Object.fromEntries(carried),
    },
  };
}

const succeeds = ([program = '', ...args]: string[]): boolean =>
  spawnSync(program, args, { stdio: 'ignore', timeout: 30_000 }).status === 0;

export function installService(flags: Flags, options: Options, packageRoot: string, onlyPrints: boolean): void {
  if (flags.demo || flags.now !== undefined)
    throw new UsageError('A service watches real boards, so --demo and --now do not apply.');
  const { path, text, start, stop, afterwards } = serviceFileFor(
    process.platform,
    launchOf(flags, options, packageRoot),
    process.env,
  );
  if (onlyPrints) return void process.stdout.write(text);

  assertUsable(resolveHome(options, process.env), options);
  if (existsSync(path)) stop.every(succeeds);
  mkdirSync(dirname(path), { recursive: true });
  // A proxy's address can hold a password.
  writeFileSync(path, text, { mode: 0o600 });
  console.log(`Wrote ${path}`);
  if (start.every(succeeds))
    console.log(`Started it, at ${addressOf(options.access.host, options.port)}. ${afterwards}`);
  else
    console.log(
      `It could not be started from here. In a login session, run:\n  ${start.map((words) => shellJoin(words)).join('\n  ')}`,
    );
}

export function uninstallService(): void {
  const { path, stop } = serviceFileFor(process.platform, { command: [], env: {} }, process.env);
  if (!existsSync(path)) return console.log(`No service is installed at ${path}.`);
  const isStopped = stop.every(succeeds);
  rmSync(path);
  console.log(
    `Removed ${path}${isStopped ? '' : ', but could not stop the service'}. The data folder and the settings are kept.`,
  );
}
