// `lapsewatch pause` and `resume`. They record an intent and, where no server is running, carry it out too.
import { localViewer } from '@/lib/api/viewer';
import type { Scope } from '@/lib/contract/intents';
import type { Pause } from '@/lib/contract/pauses';
import type { Viewer } from '@/lib/contract/session';
import { PauseReconciler } from '@/lib/control/pause-reconciler';
import { Reconciler } from '@/lib/control/reconciler';
import { pausesAtGate } from '@/lib/hermes/host/gate';
import { ledgerHome } from '@/lib/hermes/host/home';
import { startLog } from '@/lib/log/log';
import type { ActionHost } from '@/lib/monitor/handle';
import { soon } from '@/lib/monitor/patience';
import { byWidth } from '@/lib/rules/pauses/pause';
import { effectText, scopeText, usedText } from '@/lib/rules/pauses/wording';
import { listPauses, pause, resume } from '@/lib/service/commands/pause';
import type { Options } from '@/lib/settings/options';
import { ServerLock } from '@/lib/store/server-lock';
import { cut, duration } from '@/lib/util/format';
import { setTimeout as sleep } from 'node:timers/promises';
import { printLine } from './commands';
import { prepareMonitor, readWhole } from './open-monitor';
import { UsageError } from '@/lib/util/usage-error';

/** A running server looks for new intents once a second. */
const SERVER_TURN_MS = 1500;
const BUSY_SERVER_MS = 10_000;
const TITLE_LENGTH = 80;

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
  id?: number;
}

function scopeOf({ board, profile, card, wave }: PauseFlags): Scope {
  if ([profile, card, wave].filter(Boolean).length > 1)
    throw new UsageError('Name only one of --profile, --card and --wave.');
  return card ? 'card' : wave ? 'wave' : profile ? 'profile' : board ? 'board' : 'home';
}

const nameOf = (own: Pause): string =>
  own.cardId === null
    ? scopeText(own)
    : `The ${own.scope} “${cut(own.title ?? own.cardId, TITLE_LENGTH)}” (${own.cardId})`;

function describe(own: Pause, now: number): string {
  const { id, by, until, reason, limit, guardrail, trouble } = own;
  return [
    `${nameOf(own)} is paused by ${by}, ${until === null ? 'until it is resumed' : `and goes on by itself in ${duration(until - now)}`}.`,
    reason?.replace(/[^.!?…]$/u, '$&.'),
    limit && usedText(limit),
    trouble ?? effectText(own),
    guardrail && `To end it: lapsewatch resume --id ${id}${limit ? ' --more AMOUNT' : ''}`,
  ]
    .filter(Boolean)
    .join(' ');
}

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
    await act(monitor, reconciler, localViewer());
    await (reconciler ? reconciler.turn().then(() => reconciler.pauses.settle()) : sleep(SERVER_TURN_MS));
  } finally {
    lock.release();
  }
  const isAtGate = (): boolean => {
    const { home, now } = monitor;
    return (
      reconciler !== null ||
      ledgerHome(home) !== home.kanbanRoot ||
      pausesAtGate(home, now) >= monitor.pauses().filter(({ until }) => now < (until ?? Infinity)).length
    );
  };
  await soon(() => isAtGate() && monitor.pauseIntents().every(({ action }) => action !== 'resume'), BUSY_SERVER_MS);
  monitor.boards.forEach((board) => board.refresh());
  for (const own of listPauses(monitor).sort(byWidth)) printLine(describe(own, monitor.now));
  const unfinished = monitor.pauseIntents().filter(({ action, trouble }) => action === 'resume' || trouble !== null);
  for (const { action, trouble } of unfinished)
    if (action === 'resume') printLine(trouble ?? 'Some cards have not been released yet.');
  const isUntold = !isAtGate();
  if (isUntold) printLine('The server has not told running workers yet.');
  return Number(unfinished.length > 0 || isUntold);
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

/** A guardrail's pause ends only when it is named: by its number, or by an amount where just one limit has paused. */
function pausesToEnd(monitor: ActionHost, flags: PauseFlags): Pause[] {
  if (flags.id !== undefined) return monitor.pauses().filter(({ id }) => id === flags.id);
  const scope = scopeOf(flags);
  const rootOf = ({ board }: Pause): string | undefined =>
    monitor.boards.find(({ slug }) => slug === board)?.waves.of(flags.wave ?? '')?.root;
  const isInScope = (own: Pause): boolean =>
    own.scope === scope &&
    (flags.board === undefined || flags.board.toLowerCase() === own.board) &&
    (own.cardId ?? own.profile ?? undefined) === (flags.card ?? rootOf(own) ?? flags.profile?.toLowerCase());
  const found = monitor.pauses().filter((own) => flags.all || isInScope(own));
  const limits = found.filter(({ limit }) => limit && flags.more !== undefined);
  if (limits.length > 1) {
    const choices = limits.map((own) => describe(own, monitor.now));
    throw new UsageError(['Several limits have paused it, so nothing was resumed. Name one.', ...choices].join('\n'));
  }
  return [...found.filter(({ guardrail }) => !guardrail), ...limits];
}

/** The exit code is also 1 if no pause ended. */
export async function resumeCommand(options: Options, flags: PauseFlags): Promise<number> {
  let named: Pause[] = [];
  const code = await withHome(options, async (monitor, reconciler, viewer) => {
    named = pausesToEnd(monitor, flags);
    if (named.length === 0)
      printLine(monitor.pauses().length === 0 ? 'Nothing is paused.' : 'Nothing was resumed. These are in force:');
    for (const own of named) {
      const { detail } = await resume(monitor, reconciler, own.id, { more: flags.more }, viewer);
      printLine(`${nameOf(own)} is no longer paused by ${own.by}. ${detail ?? ''}`.trim());
    }
    if (flags.all && !options.policy.isReadOnly) new PauseReconciler(monitor).writeGate(true);
  });
  return named.length === 0 ? 1 : code;
}
