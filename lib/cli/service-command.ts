import { expandPath, resolveHome } from '@/lib/hermes/host/home';
import { unique } from '@/lib/util/collections';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, isAbsolute, join } from 'node:path';
import { join as shellJoin } from 'shlex';
import { assertUsable } from './open-monitor';
import type { Flags, Options } from '@/lib/settings/options';
import { addressOf } from './serve';
import { serviceFileFor, type Launch } from './service-files';
import { startService, stopService } from './service-manager';
import { UsageError } from '@/lib/util/usage-error';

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

export async function installService(
  flags: Flags,
  options: Options,
  packageRoot: string,
  onlyPrints: boolean,
): Promise<void> {
  if (flags.demo || flags.now !== undefined)
    throw new UsageError('A service watches real boards, so --demo and --now do not apply.');
  const service = serviceFileFor(process.platform, launchOf(flags, options, packageRoot), process.env);
  const { path, text, start, afterwards } = service;
  if (onlyPrints) return void process.stdout.write(text);

  assertUsable(resolveHome(options, process.env), options);
  if (existsSync(path)) await stopService(service);
  mkdirSync(dirname(path), { recursive: true });
  // A proxy's address can hold a password.
  writeFileSync(path, text, { mode: 0o600 });
  console.log(`Wrote ${path}`);
  const failure = startService(service);
  if (failure) {
    const commands = start.map((words) => shellJoin(words)).join('\n  ');
    throw new UsageError(`It could not be started (${failure}). In a login session, run:\n  ${commands}`);
  }
  console.log(`Started it, at ${addressOf(options.access.host, options.port)}. ${afterwards}`);
}

export async function uninstallService(): Promise<void> {
  const service = serviceFileFor(process.platform, { command: [], env: {} }, process.env);
  const { path } = service;
  if (!existsSync(path)) return console.log(`No service is installed at ${path}.`);
  const failure = await stopService(service);
  rmSync(path);
  console.log(`Removed ${path}. The data folder and the settings are kept.`);
  if (failure) throw new UsageError(`The service could not be stopped (${failure}).`);
}
