import { localViewer } from '@/lib/api/viewer';
import { startLog } from '@/lib/log/log';
import { changeGate } from '@/lib/service/commands/gate';
import type { Options } from '@/lib/settings/options';
import { UsageError } from '@/lib/util/usage-error';
import { printLine } from './commands';
import { prepareMonitor } from './open-monitor';

const WORDS = {
  install: {
    changed: 'installed',
    same: 'already up to date',
    after:
      'Workers that start from now on have the gate. No restart is needed, except once of the gateway for /lapsewatch in chats. To check: lapsewatch doctor',
  },
  uninstall: {
    changed: 'removed',
    same: 'was not installed',
    after: 'A running worker can no longer be made to wait, so a spending limit will stop its run instead.',
  },
};

/** Returns the exit code: 1 if some profile could not be done. */
export function pluginCommand(options: Options, verb: 'install' | 'uninstall'): number {
  if (options.demo) throw new UsageError('The demo has no Hermes to put a plugin in.');
  startLog(options.logLevel ?? 'error');
  const { monitor } = prepareMonitor(options, false).open();
  try {
    const changes = changeGate(monitor, verb, localViewer());
    if (changes.length === 0) throw new UsageError(`There are no Hermes profiles in ${monitor.home.root}.`);
    const { changed, same, after } = WORDS[verb];
    for (const { profile, isChanged, trouble } of changes)
      printLine(`${profile}: ${trouble ? `NOT ${changed}. ${trouble}` : isChanged ? changed : same}`);
    const hasFailed = changes.some(({ trouble }) => trouble !== null);
    if (!hasFailed) printLine(after);
    return Number(hasFailed);
  } finally {
    monitor.stop();
  }
}
