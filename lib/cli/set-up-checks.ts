import { channelName } from '@/lib/alerts/channels/send';
import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { versionOf } from '@/lib/settings/live';
import { loadedByServer, type Loaded } from './live-settings';
import { hermesHostOf } from './open-monitor';
import { usualSettingsFile, type Options } from '@/lib/settings/options';

/** `fix` is set where something needs doing. A `note` is worth knowing, and no fault. */
export interface Check {
  name: string;
  found: string;
  fix?: string;
  isNote?: boolean;
}

function dataCheck({ dataDir }: Options): Check {
  let folder = dataDir;
  while (!existsSync(folder)) folder = dirname(folder);
  const found = `${dataDir}${folder === dataDir ? '' : ', which the first start makes'}`;
  try {
    accessSync(folder, constants.W_OK);
    return { name: 'Data folder', found };
  } catch {
    return { name: 'Data folder', found, fix: 'It cannot be written. Name another with --data-dir.' };
  }
}

async function hermesCheck(options: Options): Promise<Check> {
  const { program, failures, isNamedBroken } = await hermesHostOf(options).finder.find();
  const name = 'hermes command';
  if (!program) {
    const fix = 'Stopping a run and the hermes channel need one that works. Put it on PATH, or set hermes_command.';
    return { name, found: failures.join('; ') || 'not found', fix };
  }
  const found = program.join(' ');
  return isNamedBroken
    ? { name, found: `${found}, since ${failures.join('; ')}`, fix: 'Correct or remove hermes_command or HERMES_BIN.' }
    : { name, found };
}

/** The file that this command read need not be the one that the server did. */
function serverCheck(options: Options, loaded: Loaded): Check {
  const file = options.settingsFile ?? usualSettingsFile();
  const check = { name: 'Running server', found: `process ${loaded.pid} follows ${loaded.file}` };
  if (loaded.problems.length > 0) return { ...check, fix: loaded.problems.join(' ') };
  if (loaded.version === versionOf(file)) return check;
  if (loaded.file === file) return { ...check, fix: 'It has not loaded the latest change. If that lasts, restart it.' };
  const fix = `It does not read ${file}. Give both the same --config.`;
  return options.settingsFile ? { ...check, fix } : { ...check, isNote: true };
}

export async function setUpChecks(options: Options): Promise<Check[]> {
  const { settingsFile, demo, alerts } = options;
  const loaded = demo ? null : loadedByServer(options);
  const channels = loaded?.channels ?? alerts.channels.map(channelName);
  return [
    await hermesCheck(options),
    {
      name: 'Settings',
      found: settingsFile ?? `none; they would be read from ${usualSettingsFile()}`,
      isNote: !settingsFile,
    },
    loaded
      ? serverCheck(options, loaded)
      : { name: 'Running server', found: 'none watches this home with this data folder', isNote: true },
    dataCheck(options),
    channels.length > 0
      ? { name: 'Channels', found: `${channels.join(', ')}. Try them with: lapsewatch alerts test` }
      : {
          name: 'Channels',
          found: 'none, so no alert is sent. Add one on the settings page, or see docs/settings.md',
          isNote: true,
        },
  ];
}
