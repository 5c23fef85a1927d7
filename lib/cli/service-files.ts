// What a service manager needs to keep Lapsewatch running as the user that Hermes runs as.
import type { Environment } from '@/lib/hermes/host/home';
import { homedir } from 'node:os';
import { join } from 'node:path';
import plist from 'plist';
import { UsageError } from '@/lib/util/usage-error';

const LABEL = 'lapsewatch';

export interface Launch {
  command: string[];
  env: Record<string, string>;
}

export interface ServiceFile {
  path: string;
  text: string;
  start: string[][];
  stop: string[][];
  /** Succeeds while the manager holds the service, where stopping returns before it has let go. */
  isLoaded?: string[];
  afterwards: string;
}

/** systemd expands `%` everywhere, and `$` in a command's arguments. */
const quoted = (word: string): string => JSON.stringify(word).replaceAll('%', '%%');

function systemdUnit({ command: [program = '', ...args], env }: Launch, configHome: string): ServiceFile {
  const systemctl = (...words: string[]): string[] => ['systemctl', '--user', ...words];
  const lines = [
    '[Unit]',
    'Description=Lapsewatch, a dashboard for Hermes Kanban boards',
    'StartLimitIntervalSec=0',
    '',
    '[Service]',
    ...Object.entries(env).map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`),
    `ExecStart=${[quoted(program), ...args.map((arg) => quoted(arg).replaceAll('$', '$$$$'))].join(' ')}`,
    'Restart=always',
    'RestartSec=2',
    'NoNewPrivileges=true',
    '',
    '[Install]',
    'WantedBy=default.target',
    '',
  ];
  return {
    path: join(configHome, 'systemd/user', `${LABEL}.service`),
    text: lines.join('\n'),
    start: [systemctl('daemon-reload'), systemctl('enable', LABEL), systemctl('restart', LABEL)],
    stop: [systemctl('disable', '--now', LABEL)],
    afterwards: `To keep it running after you log out: loginctl enable-linger. Its log: journalctl --user -u ${LABEL}`,
  };
}

function launchdAgent({ command, env }: Launch, userHome: string): ServiceFile {
  const path = join(userHome, 'Library/LaunchAgents', `${LABEL}.plist`);
  const logFile = join(userHome, 'Library/Logs', `${LABEL}.log`);
  const domain = `gui/${process.getuid?.()}`;
  const target = `${domain}/${LABEL}`;
  const agent = {
    Label: LABEL,
    ProgramArguments: command,
    EnvironmentVariables: env,
    RunAtLoad: true,
    KeepAlive: true,
    StandardOutPath: logFile,
    StandardErrorPath: logFile,
  };
  return {
    path,
    text: `${plist.build(agent)}\n`,
    // Unlike `load` and `unload`, these exit with an error when they fail. A disabled agent cannot be bootstrapped.
    start: [
      ['launchctl', 'enable', target],
      ['launchctl', 'bootstrap', domain, path],
    ],
    stop: [['launchctl', 'bootout', target]],
    isLoaded: ['launchctl', 'print', target],
    afterwards: `Its log: ${logFile}`,
  };
}

export function serviceFileFor(platform: NodeJS.Platform, launch: Launch, env: Environment): ServiceFile {
  if (platform === 'darwin') return launchdAgent(launch, homedir());
  if (platform === 'linux') return systemdUnit(launch, env.XDG_CONFIG_HOME || join(homedir(), '.config'));
  throw new UsageError(
    'A service can be installed only for systemd or launchd. On Windows, start lapsewatch from a logon task.',
  );
}
