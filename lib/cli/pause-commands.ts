// `lapsewatch pause` and `resume`. They record an intent and, where no server is running, carry it out too.
import { isApiError } from '@/lib/contract/errors';
import type { Scope } from '@/lib/contract/intents';
import type { Pause } from '@/lib/contract/pauses';
import type { Viewer } from '@/lib/contract/session';
import { PauseReconciler } from '@/lib/control/pause-reconciler';
import { Reconciler } from '@/lib/control/reconciler';
import { ledgerHome } from '@/lib/hermes/host/home';
import { startLog } from '@/lib/log/log';
import type { ActionHost } from '@/lib/monitor/handle';
import { soon } from '@/lib/monitor/patience';
import { effectText, scopeText } from '@/lib/rules/pauses/wording';
import { listPauses, pause, resume } from '@/lib/service/commands/pause';
import type { Options } from '@/lib/settings/options';
import { ServerLock } from '@/lib/store/server-lock';
import { userInfo } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { printLine } from './commands';
import { prepareMonitor, readWhole } from './open-monitor';
import { UsageError } from '@/lib/util/usage-error';

/** A running server looks for new intents once a second. */
const SERVER_TURN_MS = 1500;

export interface PauseFlags {
  board?: string;
  profile?: string;
  card?: string;
  wave?: string;
  for?: number;
  note?: string;
  stop?: boolean;
  more?: number;
  all?: boolean;
}

function scopeOf({ board, profile, card, wave }: PauseFlags): Scope {
  if ([profile, card, wave].filter(Boolean).length > 1)
    throw new UsageError('Name only one of --profile, --card and --wave.');
  return card ? 'card' : wave ? 'wave' : profile ? 'profile' : board ? 'board' : 'home';
}

const describe = (own: Pause): string =>
  `${scopeText(own)}${own.cardId ? ` (${own.cardId})` : ''} is paused by ${own.by}. ${own.trouble ?? effectText(own)}`;

/** Prints the pauses that are in force afterwards. Returns the exit code: 1 if something could not be carried out yet. */
async function withHome(
  options: Options,
  act: (monitor: ActionHost, reconciler: Reconciler | null, viewer: Viewer) => Promise<void>,
): Promise<number> {
  if (options.demo) throw new UsageError('The demo lives inside its server. Pause it from its page.');
  startLog(options.logLevel ?? 'error');
  const { store, open } = prepareMonitor(options, false);
  const { monitor, hands } = open();
  await readWhole(monitor);
  const lock = new ServerLock(store.folder, ledgerHome(monitor.home));
  const reconciler = lock.take(`a lapsewatch command, process ${process.pid}`) ? new Reconciler(monitor, hands) : null;
  try {
    await act(monitor, reconciler, { role: 'operator', actor: userInfo().username, hasToken: false });
    await (reconciler ? reconciler.turn().then(() => reconciler.pauses.settle()) : sleep(SERVER_TURN_MS));
  } catch (error) {
    throw isApiError(error) ? new UsageError(error.message) : error;
  } finally {
    lock.release();
  }
  await soon(() => monitor.pauseIntents().every(({ action }) => action !== 'resume'));
  monitor.boards.forEach((board) => board.refresh());
  listPauses(monitor).forEach((own) => printLine(describe(own)));
  const unfinished = monitor.pauseIntents().filter(({ action, trouble }) => action === 'resume' || trouble !== null);
  for (const { action, trouble } of unfinished)
    if (action === 'resume') printLine(trouble ?? 'Some cards have not been released yet.');
  return Number(unfinished.length > 0);
}

export function pauseCommand(options: Options, flags: PauseFlags): Promise<number> {
  const { board, profile, card, wave, note, stop } = flags;
  const scope = scopeOf(flags);
  return withHome(options, async (monitor, reconciler, viewer) => {
    const until = flags.for === undefined ? null : monitor.now + flags.for;
    await pause(
      monitor,
      reconciler,
      { scope, board, profile, cardId: card ?? wave, until, note, stopsUngated: stop },
      viewer,
    );
  });
}

export function resumeCommand(options: Options, flags: PauseFlags): Promise<number> {
  const scope = scopeOf(flags);
  return withHome(options, async (monitor, reconciler, viewer) => {
    const rootOf = ({ board }: Pause): string | undefined =>
      monitor.boards.find(({ slug }) => slug === board)?.waves.of(flags.wave ?? '')?.root;
    const isNamed = (own: Pause): boolean =>
      own.scope === scope &&
      (flags.board === undefined || flags.board.toLowerCase() === own.board) &&
      (own.cardId ?? own.profile ?? undefined) === (flags.card ?? rootOf(own) ?? flags.profile?.toLowerCase());
    const named = monitor.pauses().filter((own) => flags.all || isNamed(own));
    if (named.length === 0) printLine(flags.all ? 'Nothing was paused.' : 'No such pause is in force.');
    for (const own of named) {
      const { detail } = await resume(monitor, reconciler, own.id, { more: flags.more }, viewer);
      printLine(`${scopeText(own)} is resumed. ${detail ?? ''}`.trim());
    }
    if (flags.all && !options.policy.isReadOnly) new PauseReconciler(monitor).writeGate(true);
  });
}
