// Homes with hundreds of workers: busy, starting together, and being paused.
import type { Snapshot } from '@/lib/contract/snapshot';
import { comeToGate } from '@/lib/demo/sim-gate';
import { SimHome } from '@/lib/demo/sim-home';
import { isGateShut } from '@/lib/hermes/host/gate';
import { resolveHome } from '@/lib/hermes/host/home';
import { unixNow } from '@/lib/monitor/clock';
import { DEFAULT_THRESHOLDS } from '@/lib/rules/context';
import type { Launched } from '@/test/support/launch';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Recorder } from './record';
import { backfillOf, cpuPercentDuring, memoryMb, openStream, served, snapshotOf, stallDuring } from './server';
import { timedPost, timeUntil } from './timing';
import { startWorker, step, work } from './workers';

const WORKERS = 200;
const PAST_STEPS = 300;
const BUSY_SECONDS = 20;
const STARTERS = 500;
const READY_CARDS = 2000;

const untilShown = (server: Launched, holds: (snapshot: Snapshot) => boolean): Promise<number> =>
  timeUntil(async () => holds(await snapshotOf(server)), 250);

const countIn = ({ running }: Snapshot, state: string): number =>
  running.filter(({ progress }) => progress.state === state).length;

function crowdedHome(
  folder: string,
  count: number,
  pastSteps: number,
): { home: SimHome; board: ReturnType<SimHome['board']>; ids: string[]; sessions: string[] } {
  const home = new SimHome(join(folder, 'home'), ['coder']);
  const [board, state] = [home.board('default'), home.state('coder')];
  const startedAt = unixNow() - 2 * pastSteps;
  let workers: ReturnType<typeof startWorker>[] = [];
  home.together(() => {
    workers = Array.from({ length: count }, () => startWorker(home, board, startedAt));
    for (let past = 1; past <= pastSteps; past += 1)
      for (const { session } of workers) step(state, session, startedAt + 2 * past);
  });
  return { home, board, ids: workers.map(({ id }) => id), sessions: workers.map(({ session }) => session) };
}

/** Each worker has a long session behind it, and makes a call a second. */
export async function crowd(folder: string, record: Recorder): Promise<void> {
  const { home, sessions } = crowdedHome(folder, WORKERS, PAST_STEPS);
  const [state, looping] = [home.state('coder'), sessions[0]];
  await served({ folder, home }, async (server) => {
    const firstRead = async (): Promise<void> => {
      const ms = await untilShown(server, (snapshot) => countIn(snapshot, 'working') === WORKERS);
      record(`First read of ${PAST_STEPS} steps each`, ms / 1000, ' s');
    };
    record('Longest stall in the first read', await stallDuring(server, firstRead));
    await backfillOf(server);
    await work(state, sessions, 5);
    record('CPU, of one core', await cpuPercentDuring(server, () => work(state, sessions, BUSY_SECONDS)), '%');
    const repeats = DEFAULT_THRESHOLDS.loopReplies - 1;
    record('Longest stall', await stallDuring(server, () => work(state, sessions, repeats, { looping })));
    const going = work(state, sessions, 5, { looping });
    record('Until a loop is shown', await untilShown(server, (snapshot) => countIn(snapshot, 'looping') > 0));
    await going;
    record('Memory', memoryMb(server, 'VmRSS'), ' MB');
  });
  home.close();
}

/** One tick claims them all, and each then makes a call every five seconds. */
export async function startTogether(folder: string, record: Recorder): Promise<void> {
  const { home, board } = crowdedHome(folder, 1, 1);
  await served({ folder, home }, async (server) => {
    await backfillOf(server);
    await openStream(server);
    const stall = await stallDuring(server, async () => {
      let sessions: string[] = [];
      home.together(() => {
        sessions = Array.from({ length: STARTERS }, () => startWorker(home, board, unixNow()).session);
      });
      await work(home.state('coder'), sessions, 10, { everySeconds: 5 });
    });
    await untilShown(server, ({ running }) => running.filter(({ spend }) => spend?.tokens).length > STARTERS);
    record('Longest stall', stall);
  });
  home.close();
}

export async function pauseHome(folder: string, record: Recorder): Promise<void> {
  const { home, board, ids } = crowdedHome(folder, WORKERS, 10);
  home.together(() => {
    for (let card = 0; card < READY_CARDS; card += 1) board.card(`Ready card ${card}`, unixNow());
  });
  const cardsIn = (status: string): unknown =>
    board.all('SELECT count(*) AS cards FROM tasks WHERE status = ?', status)[0]?.cards;
  const arrive = (): void => ids.forEach((id) => comeToGate(home.root, board.slug, board, id, unixNow()));
  const hermesHome = resolveHome({ home: home.root }, {});

  await served({ folder, home }, async (server) => {
    await untilShown(server, (snapshot) => countIn(snapshot, 'working') === WORKERS);
    await backfillOf(server);
    await openStream(server);
    await sleep(1000);
    let id = 0;
    const pause = async (): Promise<void> => {
      const [answer, shutMs, parkedMs] = await Promise.all([
        timedPost(`${server.url}/api/pauses`, { scope: 'home' }),
        timeUntil(() => isGateShut(hermesHome, unixNow()), 5),
        timeUntil(() => cardsIn('scheduled') === READY_CARDS, 50),
      ]);
      record('Until the gate is shut', shutMs);
      record('Until every ready card is parked', parkedMs / 1000, ' s');
      ({ id } = JSON.parse(answer.body) as { id: number });
      arrive();
      await untilShown(server, (snapshot) => countIn(snapshot, 'paused') === WORKERS);
    };
    record('Longest stall in pausing', await stallDuring(server, pause));
    const resume = async (): Promise<void> => {
      const [, freedMs] = await Promise.all([
        timedPost(`${server.url}/api/pauses/${id}/resume`, {}),
        timeUntil(() => cardsIn('ready') === READY_CARDS, 50),
      ]);
      record('Resuming: until every card is ready again', freedMs / 1000, ' s');
    };
    record('Longest stall in resuming', await stallDuring(server, resume));
  });
  home.close();
}
