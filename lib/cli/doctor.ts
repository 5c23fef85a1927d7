import { startLog } from '@/lib/log/log';
import type { BoardControls } from '@/lib/monitor/handle';
import { Monitor } from '@/lib/monitor/monitor';
import { judgeGateway } from '@/lib/rules/dispatch/gateway';
import type { Sums } from '@/lib/rules/spend/sums';
import { coverageText } from '@/lib/rules/spend/wording';
import { keepGatewayStarts, peekGatewayStarts } from '@/lib/store/gateway-starts';
import type { Store } from '@/lib/store/store';
import { sumOf, unique } from '@/lib/util/collections';
import { duration, messageOf, plural } from '@/lib/util/format';
import { statSync } from 'node:fs';
import { printLine } from './commands';
import { forecastCheck } from './forecast-check';
import { gateChecks } from './gate-check';
import { prepareMonitor, readWhole, scratchFolder } from './open-monitor';
import type { Options } from '@/lib/settings/options';
import { setUpChecks, type Check } from './set-up-checks';
import { UsageError } from '@/lib/util/usage-error';

const RECENT_SECONDS = 30 * 86400;
const ENOUGH_MEASURED = 0.9;

function boardChecks({ slug, file, state: { snapshot } }: BoardControls): Check[] {
  const cards = plural(sumOf(Object.values(snapshot.counts), Number), 'card');
  const name = `Board ${slug}`;
  return [
    ...(snapshot.hermes ? [{ name, found: `${cards}, written by Hermes ${snapshot.hermes.era}, in ${file}` }] : []),
    // The forecast's own line tells the whole of the self-check.
    ...snapshot.problems
      .filter(({ code }) => code !== 'self_check')
      .map(({ code, message }) => ({ name, found: code, fix: message })),
  ];
}

function ownerCheck({ boards }: Monitor): Check {
  const uid = process.getuid?.();
  const owners = unique(boards.flatMap(({ file }) => statSync(file, { throwIfNoEntry: false })?.uid ?? []));
  if (uid === undefined || owners.length === 0)
    return { name: 'File owners', found: 'there is nothing to compare', isNote: true };
  const found = `the boards belong to uid ${owners.join(', ')}, and this is uid ${uid}`;
  return {
    name: 'File owners',
    found,
    ...(owners.some((owner) => owner !== uid) && { fix: 'Run Lapsewatch as the user that Hermes runs as.' }),
  };
}

function pidCheck({ boards }: Monitor): Check {
  const running = boards.flatMap(({ state }) => state.snapshot.running);
  const unchecked = running.filter(({ notes }) => notes.includes('pid_unchecked')).length;
  if (running.length === 0)
    return { name: 'Worker pids', found: 'nothing is running, so this cannot be told', isNote: true };
  return unchecked === 0
    ? { name: 'Worker pids', found: `can be checked, for ${plural(running.length, 'running card')}` }
    : {
        name: 'Worker pids',
        found: `${unchecked} of ${running.length} cannot be checked from here, so those workers cannot be stopped. See “In Docker” in docs/commands.md`,
        isNote: true,
      };
}

function gatewayCheck({ config, now }: Monitor): Check {
  const gateway = judgeGateway(config.gateways, null, now);
  if (!gateway)
    return {
      name: 'Gateway',
      found: 'none has left its files here; without one, only hermes kanban dispatch starts cards',
      isNote: true,
    };
  const found = `${gateway.state}${gateway.lastBeatAt === null ? '' : `, last beat ${duration(now - gateway.lastBeatAt)} ago`}`;
  const isWell = gateway.state === 'up' || gateway.state === 'starting';
  return { name: 'Gateway', found, ...(!isWell && { fix: 'Start it again: hermes gateway restart' }) };
}

function backendChecks({ config: { backend } }: Monitor): Check[] {
  const found = `kept in its ${backend} backend, which Lapsewatch cannot read. Repeat any that are not the default under dispatcher: see docs/settings.md`;
  return backend ? [{ name: 'Hermes’s settings', found, isNote: true }] : [];
}

/** Runs that are still going are left out: one that has just started has no session yet. */
function recentSums(monitor: Monitor): Sums[] {
  const { now } = monitor;
  return monitor.ledgers.map((ledger) =>
    ledger.days(monitor.tariff(), now).sumsIn({ since: now - RECENT_SECONDS, until: now }, 'details'),
  );
}

function measuredCheck(monitor: Monitor, recent: Sums[]): Check {
  const totals = recent.map(({ total }) => total.all.total);
  const [runs, measuredRuns] = [sumOf(totals, (total) => total.runs), sumOf(totals, (total) => total.measuredRuns)];
  const causes = unique(
    monitor.boards.flatMap(({ state }) => state.snapshot.usageProblems.map(({ message }) => message)),
  );
  const fix =
    causes.join(' ') ||
    'Their sessions are not in the profiles’ state.db. If Hermes pruned them, keep Lapsewatch running: it saves each run’s usage.';
  return {
    name: 'Spend',
    found: `${coverageText({ runs, measuredRuns })} in the last 30 days`,
    ...(measuredRuns < runs * ENOUGH_MEASURED && { fix }),
  };
}

/** A price under a mistyped model name would otherwise do nothing, in silence. */
function priceChecks({ policy, ledgers }: Monitor, recent: Sums[]): Check[] {
  const ofEndedRuns = recent.flatMap(({ by }) => [...by.model.keys()]);
  const goingParts = ledgers.flatMap((ledger) => ledger.goingRuns()).flatMap(({ parts }) => parts ?? []);
  const used = unique([...ofEndedRuns, ...goingParts.map(({ model }) => model)]).filter((model) => model !== null);
  const unused = [...policy.prices.keys()].filter((model) => !used.includes(model));
  if (unused.length === 0 || used.length === 0) return [];
  const found = `no run of the last 30 days used ${unused.join(', ')}. They used ${used.join(', ')}`;
  return [{ name: 'Prices', found, isNote: true }];
}

/** Only a Lapsewatch that saw config.yaml before an edit knows what the gateway read. */
function recallGateways(scratch: Store, dataDir: string): Check[] {
  try {
    keepGatewayStarts(scratch, peekGatewayStarts(dataDir));
    return [];
  } catch (error) {
    const fix = `Look at the data folder, ${dataDir}: ${messageOf(error)}.`;
    return [{ name: 'Gateway’s settings', found: 'their record cannot be read', fix }];
  }
}

async function homeChecks(options: Options): Promise<Check[]> {
  try {
    // History is read into a store that is thrown away, so that nothing changes.
    const { store, open } = prepareMonitor({ ...options, dataDir: scratchFolder() }, Boolean(options.demo));
    const dataDir = options.demo ? scratchFolder() : options.dataDir;
    const recalled = recallGateways(store, dataDir);
    const { monitor } = open();
    await readWhole(monitor);
    const { home, boards } = monitor;
    const recent = recentSums(monitor);
    return [
      { name: 'Home', found: `${home.pinnedFile ?? home.root}, with ${plural(boards.length, 'board')}` },
      ...boards.flatMap(boardChecks),
      ...boards.flatMap((board) => forecastCheck(board, store, dataDir)),
      ownerCheck(monitor),
      pidCheck(monitor),
      gatewayCheck(monitor),
      ...recalled,
      ...backendChecks(monitor),
      measuredCheck(monitor, recent),
      ...priceChecks(monitor, recent),
    ];
  } catch (error) {
    if (error instanceof UsageError) return [{ name: 'Home', found: 'cannot be used', fix: error.message }];
    throw error;
  }
}

/** Returns the exit code: 1 if anything needs fixing. */
export async function doctor(options: Options): Promise<number> {
  startLog(options.logLevel ?? 'error');
  const checks = [...(await homeChecks(options)), ...(await setUpChecks(options)), ...(await gateChecks(options))];
  for (const { name, found, fix, isNote } of checks) {
    printLine(`${(fix ? 'FIX' : isNote ? 'note' : 'ok').padEnd(5)} ${name}: ${found}`);
    if (fix) printLine(`      ${fix}`);
  }
  return Number(checks.some(({ fix }) => fix));
}
