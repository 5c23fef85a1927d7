import { isApiError } from '@/lib/contract/errors';
import { ROLES, type Role } from '@/lib/contract/session';
import { LOG_LEVELS } from '@/lib/log/log';
import { VERDICTS } from '@/lib/rules/verdict/verdict';
import { StoreError } from '@/lib/store/faults';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { check, testAlerts, tokenCommands } from './commands';
import { doctor } from './doctor';
import { DEFAULT_HOST, DEFAULT_PORT } from '@/lib/settings/schema';
import { resolveOptions, type Flags, type Options } from '@/lib/settings/options';
import { pauseCommand, resumeCommand, type PauseFlags } from './pause-commands';
import { pluginCommand } from './plugin-command';
import { serve } from './serve';
import { UsageError } from '@/lib/util/usage-error';

function wholeNumber(largest: number, hint: string): (value: string) => number {
  return (value) => {
    if (!/^\d+$/.test(value) || Number(value) > largest) throw new InvalidArgumentError(hint);
    return Number(value);
  };
}

function spanOfTime(value: string): number {
  const [, count, unit = ''] = /^(\d+) ?([smhd])$/i.exec(value.trim()) ?? [];
  if (!count) throw new InvalidArgumentError('Give a whole number and a unit, such as 30m, 8h or 2d.');
  return Number(count) * ({ m: 60, h: 3600, d: 86400 }[unit.toLowerCase()] ?? 1);
}

function positiveAmount(value: string): number {
  const amount = /^\$?\d+(?:\.\d+)?$/.test(value) ? Number(value.replace('$', '')) : 0;
  if (amount <= 0) throw new InvalidArgumentError('Give a plain number above 0, such as 5 or 2.50.');
  return amount;
}

function notEmpty(value: string): string {
  if (value.trim() === '') throw new InvalidArgumentError('It must not be empty.');
  return value;
}

function oneHome(value: string, earlier: string | undefined): string {
  if (earlier !== undefined && earlier !== value)
    console.error(
      `lapsewatch: --home was given twice, and only ${value} is watched. Run one Lapsewatch for each home: see "Fleets" in docs/metrics.md.`,
    );
  return notEmpty(value);
}

function buildProgram(packageRoot: string): Command {
  const { version } = JSON.parse(readFileSync(join(packageRoot, 'package.json'), 'utf8')) as { version: string };
  const program = new Command('lapsewatch')
    .description('A dashboard for the health and spend of Hermes Agent Kanban boards.')
    .version(version)
    .exitOverride()
    .configureHelp({ showGlobalOptions: true })
    .option('--home <dir>', 'the Hermes home (default: found as Hermes finds it)', oneHome)
    .option('--db <file>', 'watch only this board file', notEmpty)
    .option('--host <address>', `where to listen; beyond loopback needs a token (default: ${DEFAULT_HOST})`, notEmpty)
    .option(
      '--port <number>',
      `the port (default: ${DEFAULT_PORT})`,
      wholeNumber(65535, 'A port is a number up to 65535.'),
    )
    .option('--data-dir <dir>', 'where Lapsewatch keeps its own database', notEmpty)
    .option('--config <file>', 'the YAML settings file', notEmpty)
    .option('--read-only', 'never write to a board')
    .addOption(new Option('--log-level <level>', 'how much to log on stderr (default: info)').choices(LOG_LEVELS))
    .option('--demo', 'show simulated boards')
    .option(
      '--now <unix-seconds>',
      'freeze the clock, for a copied board',
      wholeNumber(1e11, 'Give a time in Unix seconds.'),
    );
  const options = (): Options => resolveOptions(program.opts<Flags>(), process.env);
  program.action(() => {
    if (program.args.length > 0)
      throw new UsageError(`There is no command "${program.args[0]}". See lapsewatch --help.`);
    return serve(options(), packageRoot, version);
  });

  program
    .command('check')
    .description('print the verdict, and exit 0 (ok), 1 (watch), 2 (act) or 3 (unknown)')
    .option('--json', 'print every board’s snapshot')
    .action(async ({ json }: { json?: boolean }) => void (process.exitCode = await check(options(), Boolean(json))));

  program
    .command('doctor')
    .description('check the set-up, change nothing, and say what to fix')
    .action(async () => void (process.exitCode = await doctor(options())));

  const service = program.command('service').description('keep Lapsewatch running, under systemd or launchd');
  service
    .command('install')
    .description('write and start a service with the flags given here')
    .option('--print', 'only show its file')
    .action(async ({ print }: { print?: boolean }) =>
      (await import('./service-command')).installService(program.opts<Flags>(), options(), packageRoot, Boolean(print)),
    );
  service
    .command('uninstall')
    .description('stop and remove the service')
    .action(async () => (await import('./service-command')).uninstallService());

  const plugin = program
    .command('plugin')
    .description('manage the gate, the Hermes plugin at which paused workers wait');
  plugin
    .command('install')
    .description('put it into the root and every profile, or bring it up to date')
    .action(() => void (process.exitCode = pluginCommand(options(), 'install')));
  plugin
    .command('uninstall')
    .description('undo that')
    .action(() => void (process.exitCode = pluginCommand(options(), 'uninstall')));

  const token = program.command('token').description('manage access tokens');
  token
    .command('add <name>')
    .description('make a token and print it')
    .addOption(new Option('--role <role>', 'an operator can also act on cards').choices(ROLES).default('viewer'))
    .action((name: string, { role }: { role: Role }) => tokenCommands.add(options(), name, role));
  token
    .command('list')
    .description('list tokens')
    .action(() => tokenCommands.list(options()));
  token
    .command('revoke <name>')
    .description('revoke a token, at once')
    .action((name: string) => tokenCommands.revoke(options(), name));
  token
    .command('clear')
    .description('forget every token, to go back to no login')
    .action(() => tokenCommands.clear(options()));

  program
    .command('alerts')
    .description('work with alert channels')
    .command('test')
    .description('send a test message to every channel')
    .action(async () => void (process.exitCode = await testAlerts(options())));
  const scoped = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option('--board <slug>', 'only this board', notEmpty)
      .option('--profile <name>', 'only this profile', notEmpty)
      .option('--card <id>', 'only this card', notEmpty)
      .option('--wave <id>', 'only the wave that has this card', notEmpty);
  scoped('pause', 'make workers wait before their next model call, and start no card')
    .option('--for <time>', 'resume after so long, such as 30m, 8h or 2d', spanOfTime)
    .option('--note <text>', 'why')
    .option('--stop', 'stop the runs that have no gate, instead of letting them finish')
    .action(async (flags: PauseFlags) => void (process.exitCode = await pauseCommand(options(), flags)));
  scoped('resume', 'end the pauses that people made, or a guardrail’s that you name')
    .option(
      '--id <number>',
      'only this pause, whoever made it',
      wholeNumber(Number.MAX_SAFE_INTEGER, 'Give a pause’s number.'),
    )
    .option('--more <amount>', 'end the limit’s pause too, and allow this much more', positiveAmount)
    .option('--all', 'end every pause that people made in this home')
    .action(async (flags: PauseFlags) => void (process.exitCode = await resumeCommand(options(), flags)));
  // Set last, since subcommands would inherit it.
  return program.allowExcessArguments();
}

export async function main(argv: string[], packageRoot: string): Promise<void> {
  try {
    await buildProgram(packageRoot).parseAsync(argv);
  } catch (error) {
    // Commander has already printed its own.
    if (error instanceof CommanderError && error.exitCode === 0) return;
    if (error instanceof UsageError || error instanceof StoreError || isApiError(error))
      console.error(`lapsewatch: ${error.message}`);
    else if (!(error instanceof CommanderError)) console.error(error);
    // A check that could not run must not pass for "watch".
    process.exit(argv.includes('check') ? VERDICTS.indexOf('unknown') : 1);
  }
}
