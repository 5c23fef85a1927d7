// Keeps a server's settings current, and tells the other commands which it has loaded.
import { channelName } from '@/lib/alerts/channels/send';
import { DEMO_BUDGET } from '@/lib/demo/demo';
import { json } from '@/lib/hermes/cells';
import { ledgerHome, resolveHome } from '@/lib/hermes/host/home';
import { isAlive } from '@/lib/hermes/host/processes';
import { logFailure } from '@/lib/log/log';
import { readSettingsFile } from '@/lib/settings/file';
import { LiveSettings } from '@/lib/settings/live';
import { usualSettingsFile, type Options } from '@/lib/settings/options';
import { saveSource } from '@/lib/settings/save';
import { digestOf } from '@/lib/settings/secrets';
import { omit } from '@/lib/util/collections';
import { readOptionalTextFile } from '@/lib/util/files';
import { rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { scratchFolder } from './open-monitor';

const POLL_MS = 400;

export interface Loaded {
  pid: number;
  host: string;
  /** Where its links lead. */
  link: string;
  file: string;
  version: string;
  channels: string[];
  /** Why the file, or part of it, is not in force. */
  problems: string[];
}

const reportFile = (options: Options): string =>
  join(options.dataDir, `loaded-${digestOf(ledgerHome(resolveHome(options, process.env)))}.json`);

/** The demo works on a copy that goes when it ends, and that holds no secret. */
function demoFile({ settingsFile }: Options): string {
  const file = join(scratchFolder(), 'config.yaml');
  const own = settingsFile ? readSettingsFile(settingsFile) : {};
  saveSource(file, stringify({ budget: { usd: DEMO_BUDGET.limit }, ...omit(own, 'alerts') }));
  return file;
}

export function followSettings(options: Options, isDemo: boolean): LiveSettings {
  const file = isDemo ? demoFile(options) : (options.settingsFile ?? usualSettingsFile());
  const live = new LiveSettings(file, options.flags);
  setInterval(() => live.poll(), POLL_MS).unref();
  return live;
}

/** Only for the server that holds the home's lock. */
export function reportLoaded(live: LiveSettings, options: Options, link: string): void {
  const report = reportFile(options);
  const attempt = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      logFailure(error, { part: 'settings' });
    }
  };
  live.onChange = () => {
    const { file, version, alerts } = live;
    const [channels, problems] = [alerts.channels.map(channelName), live.problems().map(({ message }) => message)];
    const loaded: Loaded = { pid: process.pid, host: hostname(), link, file, version, channels, problems };
    attempt(() => saveSource(report, JSON.stringify(loaded)));
  };
  live.onChange();
  process.once('exit', () => attempt(() => rmSync(report, { force: true })));
}

/** Null if no server watches this home. One on another host is taken at its word. */
export function loadedByServer(options: Options): Loaded | null {
  const found = json(readOptionalTextFile(reportFile(options))) as Partial<Loaded>;
  return found.pid && (found.host !== hostname() || isAlive(found.pid)) ? (found as Loaded) : null;
}
