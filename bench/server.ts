// What can be measured from outside a running server, with no browser.
import type { Snapshot } from '@/lib/contract/snapshot';
import { resolveHome } from '@/lib/hermes/host/home';
import { installGate } from '@/lib/hermes/write/gate-install';
import { unixNow } from '@/lib/monitor/clock';
import { launch, type Launched } from '@/test/support/launch';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import type { BenchHome } from './boards';
import { percentile, sample, timedGet } from './timing';

const NODE_FLAGS = [
  '--import',
  join(import.meta.dirname, 'stall-probe.js'),
  ...(process.env.BENCH_NODE_FLAGS?.split(' ') ?? []),
];
const CLOCK_TICKS_PER_SECOND = 100;
let changes = 0;

/** Every guardrail is on, with limits that the simulated work stays under. */
const SETTINGS = {
  guardrails: {
    ...{ run_usd: 50, card_usd: 200, wave_usd: 5000, keep: true },
    pause: ['loop', 'run_usd', 'wave_usd', 'budget'],
    hold: ['card_usd'],
  },
  budget: { usd: 100_000, day_usd: 20_000 },
};

/** Launches the command as a user would, on a home that has the gate. */
export function serve({ folder, home }: Pick<BenchHome, 'folder' | 'home'>): Promise<Launched> {
  const settings = join(folder, 'settings.yaml');
  if (!existsSync(settings)) {
    writeFileSync(settings, stringify(SETTINGS));
    installGate(resolveHome({ home: home.root }, {}));
  }
  return launch(folder, ['--home', home.root, '--data-dir', join(folder, 'data'), '--config', settings], NODE_FLAGS);
}

export async function served<Result>(
  bench: Pick<BenchHome, 'folder' | 'home'>,
  measure: (server: Launched) => Promise<Result>,
): Promise<Result> {
  const server = await serve(bench);
  return measure(server).finally(() => server.stop('SIGTERM'));
}

/** The longest that the server's event loop stood still during the step, in milliseconds. */
export async function stallDuring({ child }: Launched, step: () => Promise<unknown>): Promise<number> {
  const tell = async (message: string): Promise<number> => {
    child.send(message);
    return Number((await once(child, 'message'))[0]);
  };
  await tell('start');
  await sleep(20);
  await step();
  await sleep(20);
  return tell('stop');
}

/** Commits a heartbeat for the last running card and a new title for the first, and returns the title. */
export function commitChange({ board, running }: Pick<BenchHome, 'board' | 'running'>): string {
  const title = `Change ${(changes += 1)}.`;
  board.db
    .transaction(() => {
      board.beat(running.at(-1) ?? '', unixNow());
      board.set(running[0] ?? '', { title });
    })
    .immediate();
  return title;
}

export async function snapshotOf(server: Launched, slug: string = 'default'): Promise<Snapshot> {
  return JSON.parse((await timedGet(`${server.url}/api/boards/${slug}`)).body) as Snapshot;
}

export async function backfillOf(server: Launched, slug: string = 'default'): Promise<void> {
  const isGoing = ({ backfill, problems }: Snapshot): boolean =>
    backfill.isCopying || backfill.runsLeft > 0 || problems.some(({ code }) => code === 'reading_history');
  while (isGoing(await snapshotOf(server, slug))) await sleep(200);
}

export async function refresh(
  server: Launched,
  bench: Pick<BenchHome, 'board' | 'running'>,
  count: number = 300,
): Promise<{ ms: number; bytes: number }> {
  const answers = await sample(count, 10, async () => {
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

/** The share of one core that the server uses during the step, with one viewer. */
export async function cpuPercentDuring(server: Launched, step: () => Promise<unknown>): Promise<number> {
  const cpuSeconds = (): number => {
    const fields = readFileSync(`/proc/${server.child.pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
    return (Number(fields[11]) + Number(fields[12])) / CLOCK_TICKS_PER_SECOND;
  };
  const stream = await openStream(server);
  await sleep(1000);
  const [before, startedMs] = [cpuSeconds(), performance.now()];
  await step();
  const percent = (100_000 * (cpuSeconds() - before)) / (performance.now() - startedMs);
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
  for (let round = 0; round < 2; round += 1) {
    unwatched.push(...(await commits()));
    const server = await serve(bench);
    await openStream(server);
    await backfillOf(server);
    // Cards are grouped into waves once after a start.
    await sleep(1500);
    watched.push(...(await commits()));
    await server.stop('SIGTERM');
  }
  return { unwatched: percentile(unwatched, 0.99), watched: percentile(watched, 0.99) };
}
