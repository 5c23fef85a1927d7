import { createDemo, DEMO_BUDGET } from '@/lib/demo/demo';
import { assertIsIntact, withBoard } from '@/lib/hermes/board/file';
import { readDispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import { HermesFinder } from '@/lib/hermes/host/finder';
import type { GatewayRecord } from '@/lib/hermes/host/gateway';
import { isFolder, isHomeNamedIn, looksLikeHome, resolveHome, type Home } from '@/lib/hermes/host/home';
import { toReadError } from '@/lib/hermes/read-error';
import { realHands, type Hands } from '@/lib/hermes/write/hands';
import { nowOf, systemClock } from '@/lib/monitor/clock';
import { Monitor } from '@/lib/monitor/monitor';
import { soon } from '@/lib/monitor/patience';
import type { RatedProblem } from '@/lib/rules/verdict/conditions';
import type { PolicyHolder } from '@/lib/settings/policy';
import { Store } from '@/lib/store/store';
import { memoised } from '@/lib/util/collections';
import { existsSync, mkdtempSync, readdirSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Options } from '@/lib/settings/options';
import { UsageError } from '@/lib/util/usage-error';
import type { HermesHost } from '@/lib/alerts/channels/hermes';

/** No home is named anywhere, there is no settings file, and Hermes's usual folder does not exist. */
export function isNothingToWatch(options: Options): boolean {
  const isNamed = options.home || options.db || options.settingsFile || isHomeNamedIn(process.env);
  return !isNamed && !existsSync(resolveHome({}, process.env).root);
}

export function assertUsable(home: Home, options: Options): void {
  const { pinnedFile, kanbanRoot } = home;
  try {
    if (options.home || !pinnedFile) {
      if (!isFolder(kanbanRoot)) {
        const hint = existsSync(kanbanRoot)
          ? 'That is a file; to watch one board’s file, use --db.'
          : 'Name one with --home, or try --demo.';
        throw new UsageError(`There is no Hermes home at ${kanbanRoot}. ${hint}`);
      }
      if (readdirSync(kanbanRoot).length > 0 && !pinnedFile && !looksLikeHome(kanbanRoot)) {
        throw new UsageError(
          `${kanbanRoot} is not a Hermes home: it has no kanban.db, config.yaml or profiles folder.`,
        );
      }
    }
    if (pinnedFile) withBoard(pinnedFile, assertIsIntact);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const failure = toReadError(error);
    // These can clear by themselves, and the page names them until they do.
    const isPassing = pinnedFile && ['locked', 'corrupt', 'unreadable'].includes(failure.code);
    if (!isPassing) throw new UsageError(`${pinnedFile ?? kanbanRoot} ${failure.message}.`);
  }
}

/** One for each set of options, so that alerts and actions share what the finder has learnt. */
export const hermesHostOf = memoised((options: Options): HermesHost => {
  const { env } = process;
  const home = resolveHome(options, env);
  const gateways = (): GatewayRecord[] => readDispatcherConfig(home, env).gateways;
  return { home, env, finder: new HermesFinder({ setting: options.hermesCommand, gateways, home, env }) };
});

/** Does all the work that a server would do in the background. */
export async function readWhole(monitor: Monitor): Promise<void> {
  await soon(() => {
    monitor.turn();
    monitor.work(Infinity);
    return (
      !monitor.isBackfilling &&
      monitor.watchers.every(
        ({ source, canSync, hasFailed }) =>
          source.failure?.code !== 'locked' && (source.oddCells || !canSync || hasFailed),
      )
    );
  });
  monitor.watchers.forEach((watcher) => watcher.rebuild());
  monitor.stop();
}

/** A folder that is gone when the process ends. */
export function scratchFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'lapsewatch-')));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export interface Opened {
  monitor: Monitor;
  hands: Hands;
}

const withDemoBudget = ({ policy }: Options): PolicyHolder => ({
  policy: policy.budgets.length ? policy : { ...policy, budgets: [DEMO_BUDGET] },
});

/** Checks what the user named, and returns a function that opens it. Opening takes a moment; checking does not. */
export function prepareMonitor(
  options: Options,
  isDemo: boolean,
  outsideProblems?: () => RatedProblem[],
  holder: PolicyHolder = isDemo ? withDemoBudget(options) : options,
): { store: Store; open: () => Opened } {
  const clock = systemClock(options.now);
  if (!isDemo) {
    const home = resolveHome(options, process.env);
    assertUsable(home, options);
    const store = new Store(options.dataDir);
    const openHome = (): Opened => {
      const monitor = new Monitor(home, store, clock, holder, process.env, outsideProblems);
      return { monitor, hands: realHands(home, hermesHostOf(options).finder.program, process.env) };
    };
    return { store, open: openHome };
  }

  const folder = scratchFolder();
  const store = new Store(join(folder, 'data'));
  const open = (): Opened => {
    const root = join(folder, 'home');
    const demo = createDemo(root, nowOf(clock));
    if (!clock.isFrozen) setInterval(() => demo.step(nowOf(clock)), 2000).unref();
    const monitor = new Monitor(resolveHome({ home: root }, {}), store, clock, holder, {}, outsideProblems);
    return { monitor, hands: demo.hands(() => nowOf(clock)) };
  };
  return { store, open };
}
