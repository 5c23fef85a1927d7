// Prints the table in docs/performance.md. It reads /proc, so it needs Linux, and it takes about 1.5 GB of disk.
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { unixNow } from '@/lib/monitor/clock';
import { messageOf } from '@/lib/util/format';
import { installHermes } from '@/scripts/install-hermes.js';
import { generateHome, type BenchHome, type Size } from './boards';
import { commitToPixel, firstLoadBytes, launchToPage, openBrowser } from './browser';
import { hermesRoute } from './hermes-route';
import { commitToStreams, idleCpuPercent, isBackfilling, memoryMb, refresh, writerP99 } from './server';
import { medianGet, timedGet } from './timing';

const SIZES: Size[] = [
  { cards: 2000, events: 100_000 },
  { cards: 20_000, events: 1_000_000 },
];

const table = new Map<string, string[]>();
const formatted = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });

function record(measure: string, value: number, unit: string): void {
  const figure = `${formatted.format(value)}${unit}`;
  table.set(measure, [...(table.get(measure) ?? []), figure]);
  console.error(`${measure}: ${figure}`);
}

/** Returns the time of a refresh. */
async function measureServer(bench: BenchHome): Promise<number> {
  const browser = await openBrowser();
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await sleep(2000);
  const start = performance.now();
  const { server, ms } = await launchToPage(page, bench);
  try {
    record('Launch to a live board page, on a first start', ms, ' ms');
    while (await isBackfilling(server)) await sleep(200);
    record('Launch to the end of the backfill', (performance.now() - start) / 1000, ' s');
    record('Commit to pixel, one viewer, p95', await commitToPixel(page, bench), ' ms');
    await browser.close();
    record('First-load JavaScript, gzipped', (await firstLoadBytes(server)) / 1000, ' kB');

    const snapshot = await refresh(server, bench);
    record('Rebuild and serve a snapshot', snapshot.ms, ' ms');
    record('Snapshot, uncompressed', snapshot.bytes / 1000, ' kB');
    const spend = `${server.url}/api/spend?since=${unixNow() - 90 * 86400}`;
    record('Spend for 90 days, first request', (await timedGet(spend)).ms, ' ms');
    record('Spend for 90 days, later requests', await medianGet(spend, 20), ' ms');
    const card = `${server.url}/api/boards/default/cards/${bench.longCard}`;
    record('A card with 10,000 events', await medianGet(card, 20), ' ms');
    record('Commit to the last of 200 streams, p95', await commitToStreams(server, bench, 200), ' ms');
    record('Idle CPU, of one core', await idleCpuPercent(server), '%');
    record('Server memory after all of the above', memoryMb(server, 'VmRSS'), ' MB');
    record('Server memory at its peak', memoryMb(server, 'VmHWM'), ' MB');
    return snapshot.ms;
  } finally {
    await Promise.all([browser.close(), server.stop('SIGTERM')]);
  }
}

async function measure(size: Size, python: string | null): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), 'lapsewatch-bench-'));
  try {
    const bench = generateHome(folder, size);
    const count = (rows: string): number => Number(bench.board.all(`SELECT count(*) AS n FROM ${rows}`)[0]?.n);
    record('Cards', count('tasks'), '');
    record('Events', count('task_events'), '');
    record('Size of `state.db`', statSync(bench.home.state('coder').file).size / 1e6, ' MB');
    const refreshMs = await measureServer(bench);
    for (const journal of ['WAL', 'DELETE']) {
      const { unwatched, watched } = await writerP99(bench, journal);
      record(`Writer’s p99 commit in ${journal} mode, unwatched`, unwatched, ' ms');
      record(`Writer’s p99 commit in ${journal} mode, watched`, watched, ' ms');
    }
    bench.home.close();
    if (!python) return;
    const hermes = await hermesRoute(python, bench);
    record('Hermes’s `GET /board`', hermes.ms, ' ms');
    record('Hermes’s answer', hermes.bytes / 1e6, ' MB');
    record('Hermes’s time ÷ a snapshot’s', hermes.ms / refreshMs, '×');
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function hermesIfItInstalls(): string | null {
  try {
    return installHermes();
  } catch (error) {
    console.error(`Hermes is left out, because it did not install: ${messageOf(error)}`);
    return null;
  }
}

const python = hermesIfItInstalls();
for (const size of SIZES) await measure(size, python);
console.log(`${availableParallelism()} cores of ${cpus()[0]?.model}, Node ${process.version}\n`);
console.log('| Measure | Usual | Large |\n|---|---|---|');
for (const [name, figures] of table) console.log(`| ${[name, ...figures].join(' | ')} |`);
