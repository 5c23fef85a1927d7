// What can be measured from outside a running server, with no browser.
import type { Snapshot } from '@/lib/contract/snapshot';
import { unixNow } from '@/lib/monitor/clock';
import { launch, type Launched } from '@/test/support/launch';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { BenchHome } from './boards';
import { percentile, sample, timedGet } from './timing';

const IDLE_SECONDS = 60;
const CLOCK_TICKS_PER_SECOND = 100;
let changes = 0;

export function serve({ folder, home }: BenchHome): Promise<Launched> {
  return launch(folder, ['--home', home.root, '--data-dir', join(folder, 'data')]);
}

/** Commits a heartbeat and a new title for the first running card, and returns the title. */
export function commitChange({ board, running: [id = ''] }: BenchHome): string {
  const title = `Change ${(changes += 1)}.`;
  board.db
    .transaction(() => {
      board.beat(id, unixNow());
      board.set(id, { title });
    })
    .immediate();
  return title;
}

export async function isBackfilling(server: Launched): Promise<boolean> {
  const { backfill, problems } = JSON.parse((await timedGet(`${server.url}/api/boards/default`)).body) as Snapshot;
  return backfill.isCopying || backfill.runsLeft > 0 || problems.some(({ code }) => code === 'reading_history');
}

export async function refresh(server: Launched, bench: BenchHome): Promise<{ ms: number; bytes: number }> {
  const answers = await sample(300, 10, async () => {
    const title = commitChange(bench);
    const { ms, body } = await timedGet(`${server.url}/api/boards/default`);
    if (!body.includes(title)) throw new Error('The snapshot lacks the change that was just committed.');
    return { ms, bytes: Buffer.byteLength(body) };
  });
  return {
    ms: percentile(
      answers.map(({ ms }) => ms),
      0.5,
    ),
    bytes: Math.max(...answers.map(({ bytes }) => bytes)),
  };
}

export async function openStream(server: Launched): Promise<IncomingMessage> {
  const [response] = (await once(get(`${server.url}/api/stream`, { agent: false }), 'response')) as [IncomingMessage];
  return response.on('error', () => undefined).resume();
}

function arrivalOf(text: string, stream: IncomingMessage): Promise<number> {
  return new Promise((resolve) => {
    let hasText = false;
    let tail: Buffer = Buffer.alloc(0);
    const read = (chunk: Buffer): void => {
      hasText ||= chunk.includes(text) || Buffer.concat([tail, chunk.subarray(0, text.length)]).includes(text);
      tail = chunk.subarray(-text.length);
      if (!hasText || tail.at(-1) !== 0x0a) return;
      stream.off('data', read);
      resolve(performance.now());
    };
    stream.on('data', read);
  });
}

/** The 95th percentile, over commits, of the time until the last stream has the whole event. */
export async function commitToStreams(server: Launched, bench: BenchHome, count: number): Promise<number> {
  const streams = await sample(count, 0, () => openStream(server));
  const delays = await sample(60, 200, async () => {
    const title = commitChange(bench);
    const committedAt = performance.now();
    return Math.max(...(await Promise.all(streams.map((stream) => arrivalOf(title, stream))))) - committedAt;
  });
  streams.forEach((stream) => stream.destroy());
  return percentile(delays, 0.95);
}

export function memoryMb({ child }: Launched, field: 'VmRSS' | 'VmHWM'): number {
  const status = readFileSync(`/proc/${child.pid}/status`, 'utf8');
  return (Number(new RegExp(`${field}:\\s*(\\d+)`).exec(status)?.[1]) * 1024) / 1e6;
}

/** With one viewer, and no commits. */
export async function idleCpuPercent(server: Launched): Promise<number> {
  const cpuSeconds = (): number => {
    const fields = readFileSync(`/proc/${server.child.pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
    return (Number(fields[11]) + Number(fields[12])) / CLOCK_TICKS_PER_SECOND;
  };
  const stream = await openStream(server);
  // V8 compacts its heap once, about a minute after a burst of work.
  await sleep(90_000);
  const before = cpuSeconds();
  await sleep(IDLE_SECONDS * 1000);
  const percent = (100 * (cpuSeconds() - before)) / IDLE_SECONDS;
  stream.destroy();
  return percent;
}

/** The 99th percentile of a commit, with Hermes's own pragmas. Rounds alternate, so that a noisy disk hits both alike. */
export async function writerP99(bench: BenchHome, journal: string): Promise<{ unwatched: number; watched: number }> {
  for (const pragma of [`journal_mode = ${journal}`, 'synchronous = FULL', 'wal_autocheckpoint = 100'])
    bench.board.db.pragma(pragma);
  const commits = (): Promise<number[]> =>
    sample(300, 20, () => {
      const start = performance.now();
      commitChange(bench);
      return performance.now() - start;
    });
  const [unwatched, watched]: [number[], number[]] = [[], []];
  for (let round = 0; round < 3; round += 1) {
    unwatched.push(...(await commits()));
    const server = await serve(bench);
    await openStream(server);
    while (await isBackfilling(server)) await sleep(200);
    watched.push(...(await commits()));
    await server.stop('SIGTERM');
  }
  return { unwatched: percentile(unwatched, 0.99), watched: percentile(watched, 0.99) };
}
