// Homes that are large in some other way: in links, in boards, or in history.
import type { Answers } from '@/lib/contract/routes';
import { ending } from '@/lib/demo/sim-endings';
import { SimHome } from '@/lib/demo/sim-home';
import type { Ending } from '@/lib/hermes/facts';
import { unixNow } from '@/lib/monitor/clock';
import { Store, storeFile } from '@/lib/store/store';
import { number } from '@/lib/util/format';
import type { Launched } from '@/test/support/launch';
import { randomLcg } from 'd3-random';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BenchHome } from './boards';
import { launchToPage, openBrowser } from './browser';
import { limitPreview } from './limit-preview';
import type { Recorder } from './record';
import { backfillOf, cpuPercentDuring, memoryMb, refresh, serve, served, stallDuring } from './server';
import { percentile, sample, timedGet } from './timing';

const DAY = 86400;
const SETTLED_MS = 15_000;
const PROFILES = ['coder', 'analyst', 'writer', 'reviewer', 'researcher'];

/** A home whose default board has one running card. */
export function smallHome(folder: string): Omit<BenchHome, 'longCard'> {
  const home = new SimHome(join(folder, 'home'), PROFILES);
  const board = home.board('default');
  const id = board.card('A running card', unixNow() - 60);
  board.claim(id, unixNow() - 60);
  return { folder, home, board, running: [id] };
}

export async function hub(folder: string, record: Recorder): Promise<void> {
  for (const size of [1000, 2000, 4000]) {
    const bench = smallHome(join(folder, String(size)));
    const { board } = bench;
    const at = unixNow() - 600;
    bench.home.together(() => {
      const parents = Array.from({ length: size }, (_, index) =>
        board.card(`Parent ${index}`, at, { status: 'blocked' }),
      );
      const middle = board.card('The hub', at, { parents });
      for (let index = 0; index < size; index += 1) board.card(`Child ${index}`, at, { parents: [middle] });
    });
    await served(bench, async (server) => {
      await backfillOf(server);
      const stall = await stallDuring(server, async () =>
        record(`A refresh, with ${number(size)} on each side`, (await refresh(server, bench, 20)).ms),
      );
      if (size === 2000) record('Longest stall, with 2,000', stall);
    });
    bench.home.close();
  }
}

/** Each board has fifty finished cards, with their sessions. Open ones wait for a person, or for those that do. */
function manyBoards(folder: string, count: number, hasOpenCards: boolean = false): Omit<BenchHome, 'longCard'> {
  const bench = smallHome(folder);
  const state = bench.home.state('coder');
  const boards = Array.from({ length: count - 1 }, (_, index) => bench.home.board(`board-${index}`));
  bench.home.together(() =>
    boards.forEach((board) => {
      for (let card = 0; card < 50; card += 1) {
        const at = unixNow() - (card + 1) * 3600;
        const id = board.card(`Card ${card}`, at);
        board.claim(id, at);
        state.spend(state.worker(id, at + 5), 80_000);
        board.end(id, at + 600, ending.completed());
      }
      for (let pair = 0; hasOpenCards && pair < 5; pair += 1) {
        const at = unixNow() - 3600;
        const id = board.card(`Open card ${pair}`, at);
        board.claim(id, at);
        state.spend(state.worker(id, at + 5), 80_000);
        board.end(id, at + 600, ending.question('Which region?'));
        board.card(`After open card ${pair}`, at, { parents: [id] });
      }
    }),
  );
  bench.home.close();
  return bench;
}

async function backfillOfAll(server: Launched): Promise<void> {
  const isGoing = async (): Promise<boolean> => {
    const { snapshots } = JSON.parse((await timedGet(`${server.url}/api/live`)).body) as Answers['GET /api/live'];
    return snapshots.some(
      ({ verdict, backfill }) => verdict === 'unknown' || backfill.isCopying || backfill.runsLeft > 0,
    );
  };
  while (await isGoing()) await sleep(1000);
}

/** A backfill is followed by the summing of days, which shows only in the store's file. */
async function untilSummed(folder: string): Promise<void> {
  while (Date.now() - statSync(storeFile(join(folder, 'data'))).mtimeMs < SETTLED_MS) await sleep(500);
}

/** The three servers idle side by side, so that whatever else the machine does falls on all alike. */
export async function idleBoards(folder: string, record: Recorder): Promise<void> {
  const homes = [
    manyBoards(join(folder, 'one'), 1),
    manyBoards(join(folder, 'finished'), 100),
    manyBoards(join(folder, 'open'), 100, true),
  ];
  const servers = await Promise.all(homes.map(serve));
  try {
    await Promise.all(servers.map(backfillOfAll));
    await Promise.all(homes.map(({ folder: own }) => untilSummed(own)));
    const [one = NaN, finished = NaN, open = NaN] = await Promise.all(
      servers.map((server) => cpuPercentDuring(server, () => sleep(30_000))),
    );
    record('One board: CPU, of one core', one, '%');
    record('With no open card: CPU, of one core', finished, '%');
    record('With ten open cards each: CPU, of one core', open, '%');
    record('With ten open cards each: more than one board', open - one, '%');
    const stalls = await Promise.all(servers.map((server) => stallDuring(server, () => sleep(5000))));
    record('Longest stall', Math.max(...stalls));
  } finally {
    await Promise.all(servers.map((server) => server.stop('SIGTERM')));
  }
}

export async function firstStart(folder: string, record: Recorder): Promise<void> {
  const bench = manyBoards(folder, 200);
  const browser = await openBrowser();
  const page = await browser.newPage();
  await sleep(2000);
  const startedMs = performance.now();
  const { server, ms } = await launchToPage(page, bench);
  record('Launch to a live board page', ms);
  await browser.close();
  record('Longest stall from then on', await stallDuring(server, () => backfillOfAll(server)));
  record('Launch to the end of the backfill', (performance.now() - startedMs) / 1000, ' s');
  await sleep(10_000);
  record('CPU afterwards, of one core', await cpuPercentDuring(server, () => sleep(15_000)), '%');
  await server.stop('SIGTERM');
}

/** Writes a year of runs straight into the ledger, as if Hermes had long since cleared them from the board. */
export function fillLedger(store: Store, runs: number): void {
  const random = randomLcg(1);
  const pick = <Item>(items: Item[]): Item => items[Math.floor(random() * items.length)] as Item;
  const first = unixNow() - 365 * DAY;
  store.write(() => {
    for (let run = 0, card = 0, isRetry = false; run < runs; run += 1) {
      const endedAt = first + Math.floor((run * 365 * DAY) / runs);
      const tokens = 1000 * (50 + Math.floor(random() * 200));
      const how: Ending = random() < 0.9 ? 'completed' : pick(['wedged', 'crashed', 'rate_limited']);
      store.run(
        `INSERT INTO runs (board_id, card_id, run_id, started_at, ended_at, ending, had_worker, is_retry, profile, tenant, title, parts, tokens, is_settled)
         VALUES (1, ?, ?, ?, ?, ?, 1, ?, ?, ?, ?, ?, ?, 1)`,
        `t_${card}`,
        1e6 + run,
        endedAt - 60 - Math.floor(random() * 3000),
        endedAt,
        how,
        Number(isRetry),
        PROFILES[card % 5],
        `team-${card % 7}`,
        `Move the ${card}th report of the billing service to the new schema`,
        JSON.stringify([
          [pick(['large', 'medium', 'small']), 'estimated', tokens * 0.3, tokens * 0.1, tokens * 0.6, 0, tokens * 4e-6],
        ]),
        tokens,
      );
      isRetry = how !== 'completed';
      card += Number(!isRetry);
    }
  });
}

export async function yearOfRuns(folder: string, record: Recorder): Promise<void> {
  const bench = smallHome(folder);
  await served(bench, backfillOf);
  const store = new Store(join(folder, 'data'));
  fillLedger(store, 200_000);
  await served(bench, async (server) => {
    record(
      'Longest stall while the days are first summed',
      await stallDuring(server, async () => {
        while (store.all('SELECT day FROM day_sums').length < 365) await sleep(500);
        await sleep(1000);
      }),
    );
  });
  store.close();
  const ask = async ({ url }: Launched, path: string, days: number, tz: string): Promise<number> =>
    (await timedGet(`${url}${path}?since=${unixNow() - days * DAY}&tz=${tz}`)).ms;
  const firsts = [
    { name: 'Spend for 30 days, the server’s first request', days: 30, tz: 'UTC' },
    { name: 'Spend for a year, first request', days: 365, tz: 'America/New_York' },
    { name: 'Spend for half a year, in another zone', days: 182, tz: 'Asia/Kathmandu' },
  ].map((window) => ({ ...window, times: [] as number[] }));
  for (let start = 0; start < 5; start += 1)
    await served(bench, async (server) => {
      await backfillOf(server);
      for (const { days, tz, times } of firsts) times.push(await ask(server, '/api/spend', days, tz));
    });
  for (const { name, times } of firsts) record(name, percentile(times, 0.5));
  await served(bench, async (server) => {
    await backfillOf(server);
    const { url } = server;
    await ask(server, '/api/spend', 365, 'UTC');
    await timedGet(`${url}/metrics`);
    const scrapes = await sample(10, 50, async () => {
      const id = bench.board.card('One more', unixNow());
      bench.board.claim(id, unixNow());
      bench.board.end(id, unixNow(), ending.completed());
      return (await timedGet(`${url}/metrics`)).ms;
    });
    record('/metrics, just after a run ends', percentile(scrapes, 0.5));
    record(
      'A year’s CSV: longest stall',
      await stallDuring(server, async () =>
        record('A year’s CSV', (await ask(server, '/api/spend.csv', 365, 'UTC')) / 1000, ' s'),
      ),
    );
    record(
      'A year’s board history: longest stall',
      await stallDuring(server, () => ask(server, '/api/boards/default/history', 365, 'UTC')),
    );
    await limitPreview(server, record);
    record('Memory at its peak', memoryMb(server, 'VmHWM'), ' MB');
  });
  bench.home.close();
}
