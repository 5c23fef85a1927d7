import { channelName } from '@/lib/alerts/channels/send';
import { accessSync, constants, existsSync } from 'node:fs';
import { dirname } from 'node:path';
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

export async function setUpChecks(options: Options): Promise<Check[]> {
  const {
    settingsFile,
    alerts: { channels },
  } = options;
  return [
    await hermesCheck(options),
    {
      name: 'Settings',
      found: settingsFile ?? `none; they would be read from ${usualSettingsFile()}`,
      isNote: !settingsFile,
    },
    dataCheck(options),
    channels.length > 0
      ? { name: 'Channels', found: `${channels.map(channelName).join(', ')}. Try them with: lapsewatch alerts test` }
      : {
          name: 'Channels',
          found: 'none, so no alert is sent. Add alerts.channels to the settings: see docs/alerts.md',
          isNote: true,
        },
  ];
}
