// One board of the usual size, and one ten times as large.
import type { WaveList } from '@/lib/contract/waves';
import { unixNow } from '@/lib/monitor/clock';
import { DEFAULT_THRESHOLDS } from '@/lib/rules/context';
import { messageOf, number } from '@/lib/util/format';
import { installHermes } from '@/scripts/install-hermes.js';
import type { Launched } from '@/test/support/launch';
import { execFileSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { generateHome, type BenchHome } from './boards';
import { commitToPixel, firstLoadBytes, launchToPage, openBrowser } from './browser';
import { hermesRoute } from './hermes-route';
import type { Recorder } from './record';
import {
  backfillOf,
  commitToStreams,
  cpuPercentDuring,
  memoryMb,
  refresh,
  snapshotOf,
  stallDuring,
  writerP99,
} from './server';
import { medianGet, timedGet, timeUntil } from './timing';
import { work } from './workers';

const SIZES = { usual: { cards: 2000, events: 100_000 }, large: { cards: 20_000, events: 1_000_000 } };
const PAGES = ['/boards/default', '/triage', '/waves', '/spend', '/report', '/settings', '/audit', '/wall'];
const BUSY_SECONDS = 20;
const LOOP_REPLIES = DEFAULT_THRESHOLDS.loopReplies;

/** Every worker makes a call a second, and halfway through the first begins to repeat itself. */
async function busyWorkers(server: Launched, { home, running }: BenchHome, record: Recorder): Promise<void> {
  const state = home.state('coder');
  const sessionOf = (id: string): string =>
    String(
      state.all(
        'SELECT session_id FROM messages WHERE id > (SELECT max(id) - 500 FROM messages) AND content = ?',
        `work kanban task ${id}`,
      )[0]?.session_id,
    );
  const sessions = running.map(sessionOf);
  const looping = sessions[0];
  await work(state, sessions, 5);
  const cpu = await cpuPercentDuring(server, () => work(state, sessions, BUSY_SECONDS));
  record('50 busy workers: CPU, of one core', cpu, '%');
  const stall = await stallDuring(server, () => work(state, sessions, LOOP_REPLIES - 1, { looping }));
  record('50 busy workers: longest stall', stall);
  const going = work(state, sessions, 5, { looping });
  const isShown = async (): Promise<boolean> =>
    (await snapshotOf(server)).running.some(({ progress }) => progress.state === 'looping');
  record('50 busy workers: until a loop is shown', await timeUntil(isShown, 100));
  await going;
}

async function measureServer(bench: BenchHome, record: Recorder, isLarge: boolean): Promise<number> {
  const browser = await openBrowser();
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await sleep(2000);
  const start = performance.now();
  const { server, ms } = await launchToPage(page, bench);
  try {
    record('Launch to a live board page, on a first start', ms);
    record('Longest stall in the backfill', await stallDuring(server, () => backfillOf(server)));
    record('Launch to the end of the backfill', (performance.now() - start) / 1000, ' s');
    // The page shows only the first few rows.
    bench.running = (await snapshotOf(server)).running.map(({ id }) => id);
    record('Commit to pixel, p95', await commitToPixel(page, bench));
    await browser.close();
    const snapshot = await refresh(server, bench);
    record('Rebuild and serve a snapshot', snapshot.ms);
    record('Snapshot, uncompressed', snapshot.bytes / 1000, ' kB');
    if (!isLarge) {
      for (const path of [...PAGES, `/boards/default/cards/${bench.longCard}`])
        record(`First-load JavaScript of ${path}, gzipped`, (await firstLoadBytes(server, path)) / 1000, ' kB');
      return snapshot.ms;
    }

    const spend = `${server.url}/api/spend?since=${unixNow() - 90 * 86400}`;
    record(
      'Longest stall in those four',
      await stallDuring(server, async () => {
        record('Spend for 90 days, first request', (await timedGet(spend)).ms);
        record('Spend for 90 days, later requests', await medianGet(spend, 20));
        const waves = `${server.url}/api/boards/default/waves`;
        record(
          `The list of ${number((JSON.parse((await timedGet(waves)).body) as WaveList).total)} waves`,
          await medianGet(waves, 20),
        );
        record(
          'A card with 10,000 events',
          await medianGet(`${server.url}/api/boards/default/cards/${bench.longCard}`, 20),
        );
      }),
    );
    record('Commit to the last of 200 streams, p95', await commitToStreams(server, bench, 200));
    await sleep(60_000);
    record('Idle CPU, of one core', await cpuPercentDuring(server, () => sleep(30_000)), '%');
    await busyWorkers(server, bench, record);
    record('Memory after all of the above', memoryMb(server, 'VmRSS'), ' MB');
    record('Memory at its peak', memoryMb(server, 'VmHWM'), ' MB');
    return snapshot.ms;
  } finally {
    await Promise.all([browser.close(), server.stop('SIGTERM')]);
  }
}

async function compareWithHermes(bench: BenchHome, refreshMs: number, record: Recorder): Promise<void> {
  let python: string;
  try {
    python = installHermes();
  } catch (error) {
    return console.error(`Hermes is left out, because it did not install: ${messageOf(error)}`);
  }
  const hermes = await hermesRoute(python, bench);
  record('Hermes’s `GET /board`', hermes.ms);
  record('Hermes’s answer', hermes.bytes / 1e6, ' MB');
  record('Hermes’s time ÷ a snapshot’s', hermes.ms / refreshMs, '×');
}

export async function oneBoard(size: keyof typeof SIZES, folder: string, record: Recorder): Promise<void> {
  const bench = generateHome(folder, SIZES[size]);
  // Otherwise every commit that is measured waits behind the gigabyte that was just written.
  execFileSync('sync');
  record('Size of `state.db`', statSync(bench.home.state('coder').file).size / 1e6, ' MB');
  const refreshMs = await measureServer(bench, record, size === 'large');
  for (const journal of size === 'large' ? ['WAL', 'DELETE'] : []) {
    const { unwatched, watched } = await writerP99(bench, journal);
    record(`Writer’s p99 commit in ${journal} mode, unwatched`, unwatched);
    record(`Writer’s p99 commit in ${journal} mode, watched`, watched);
  }
  bench.home.close();
  await compareWithHermes(bench, refreshMs, record);
}
