// Two hundred workers, each with a long session behind it and each making a call a second.
import { SimHome } from '@/lib/demo/sim-home';
import { unixNow } from '@/lib/monitor/clock';
import { DEFAULT_THRESHOLDS } from '@/lib/rules/context';
import type { Progress } from '@/lib/rules/runs/progress';
import type { Launched } from '@/test/support/launch';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Recorder } from './record';
import { backfillOf, cpuPercentDuring, memoryMb, serve, snapshotOf, stallDuring } from './server';

const WORKERS = 200;
const PAST_STEPS = 300;
const BUSY_SECONDS = 30;
const PATIENCE_MS = 60_000;
const OUTPUT = 'compiled one more module without complaint\n'.repeat(24);

/** How long it takes until the running cards pass the check. */
async function until(server: Launched, holds: (all: Progress[]) => boolean): Promise<number> {
  const startedMs = performance.now();
  while (!holds((await snapshotOf(server)).running.map(({ progress }) => progress))) {
    if (performance.now() - startedMs > PATIENCE_MS) throw new Error('The workers were never shown as they are.');
    await sleep(250);
  }
  return performance.now() - startedMs;
}

export async function crowd(folder: string, record: Recorder): Promise<void> {
  const home = new SimHome(join(folder, 'home'), ['coder']);
  const [board, state] = [home.board('default'), home.state('coder')];
  const startedAt = unixNow() - 2 * PAST_STEPS;
  let calls = 0;
  const step = (session: string, at: number, isRepeat: boolean = false): void => {
    const part = isRepeat ? 0 : (calls += 1);
    const result = JSON.stringify({ output: `part ${part}\n${OUTPUT}`, exit_code: 0 });
    state.call(session, at, 'terminal', { command: `make part-${part}` }, result);
    state.spend(session, 900);
  };
  const sessions: string[] = [];
  home.together(() => {
    for (let worker = 0; worker < WORKERS; worker += 1) {
      const id = board.card(`Worker ${worker}`, startedAt);
      board.claim(id, startedAt);
      board.beat(id, unixNow());
      board.renewLease(id, unixNow());
      sessions.push(state.worker(id, startedAt + 1));
    }
    for (let past = 1; past <= PAST_STEPS; past += 1)
      for (const session of sessions) step(session, startedAt + 2 * past);
  });
  const work = async (seconds: number, looping?: string): Promise<void> => {
    const startedMs = performance.now();
    for (let turn = 0; turn < seconds * WORKERS; turn += 1) {
      const session = sessions[turn % WORKERS] ?? '';
      state.db.transaction(() => step(session, unixNow(), session === looping))();
      const earlyMs = startedMs + ((turn + 1) * 1000) / WORKERS - performance.now();
      if (earlyMs > 0 || turn % 20 === 0) await sleep(Math.max(0, earlyMs));
    }
  };

  const server = await serve({ folder, home });
  try {
    const areRead = (all: Progress[]): boolean => all.filter((own) => own.state === 'working').length === WORKERS;
    const firstRead = async (): Promise<void> =>
      record(`First read of ${PAST_STEPS} steps each`, (await until(server, areRead)) / 1000, ' s');
    record('Longest stall in the first read', await stallDuring(server, firstRead));
    await backfillOf(server);
    await work(5);
    record('CPU, of one core', await cpuPercentDuring(server, () => work(BUSY_SECONDS)), '%');
    record('Longest stall', await stallDuring(server, () => work(DEFAULT_THRESHOLDS.loopReplies - 1, sessions[0])));
    const going = work(10, sessions[0]);
    record('Until a loop is shown', await until(server, (all) => all.some((own) => own.state === 'looping')));
    await going;
    record('Memory', memoryMb(server, 'VmRSS'), ' MB');
  } finally {
    await server.stop('SIGTERM');
    home.close();
  }
}
