import { simulatedHands } from '@/lib/demo/hands';
import { ending } from '@/lib/demo/sim-endings';
import { PROC_TABLE, PS_TABLE } from '@/lib/hermes/host/process-table';
import { endWorker, proveWorker } from '@/lib/hermes/write/worker';
import { gatewayRun, runningProcess, workerProcess } from '@/test/support/processes';
import { calling, running } from '@/test/support/stories';
import { dump, MINUTE, NOW, OPERATOR, world } from '@/test/support/world';
import { describe, expect, it } from 'vitest';

function steered(table = PROC_TABLE) {
  const hands = (own) => ({
    ...simulatedHands([own.board], () => own.now),
    prove: ({ file }, claim) => proveWorker(claim, file, table),
    end: (worker) => endWorker(worker, table),
  });
  const w = world({ hands });
  const act = (id, body) => (w.look(), w.service.act('default', id, body, OPERATOR));
  return { w, act, controls: (id) => (w.look(), w.service.controls('default', id, OPERATOR)) };
}

const unixBirth = ({ pid }) => PROC_TABLE.find(pid).startedAt();
const NEARLY_LOST = { age: 90 * MINUTE, silent: 57 * MINUTE };

describe.runIf(process.platform === 'linux')('a run that a 0.23 gateway admitted', () => {
  it.each([
    ['seconds since boot', ({ birth }) => birth, false],
    ['a Unix time', unixBirth, false],
    ['a Unix time from before the clock was set', (own) => unixBirth(own) - 3600, true],
    ['missing', () => undefined, false],
  ])('keeps its countdown when the gateway’s birth is %s', async (_, birthOf, isInDoubt) => {
    const w = world();
    await gatewayRun(w, NOW, { ...NEARLY_LOST, birthOf });
    const {
      verdict,
      running: [card],
    } = w.look();
    expect([verdict, card.risk]).toMatchObject(['act', { level: 'at_risk', cause: 'wedged' }]);
    expect(card.risk.earliestAt - NOW).toSatisfy((left) => left > 3 * MINUTE && left < 19 * MINUTE);
    expect(card.notes.includes('hold_unverified')).toBe(isInDoubt);
  });

  it('is held once its gateway has died, or another process has the gateway’s pid', async () => {
    const w = world();
    const { gateway } = await gatewayRun(w, NOW, NEARLY_LOST);
    await gatewayRun(w, NOW, { ...NEARLY_LOST, birthOf: ({ birth }) => birth - 60 });
    await gateway.kill();
    expect(w.look().running.map(({ risk }) => [risk.level, risk.earliestAt])).toEqual([
      ['held', null],
      ['held', null],
    ]);
  });

  it.each([
    ['a status that we do not know', (run) => run.state.run(`UPDATE session_admissions SET status = 'streaming'`)],
    [
      'no record in a file that may not be the gateway’s',
      (run, board) => {
        run.state.run('DELETE FROM session_admissions');
        board.run(
          `UPDATE task_events SET payload = json_set(payload, '$.db', '/data/state.db') WHERE kind = 'owner_admitted'`,
        );
      },
    ],
    [
      'pids that may be a container’s',
      async (run, board) => {
        board.set(run.id, { worker_started_at: null });
        await Promise.all([run.client.kill(), run.gateway.kill()]);
      },
    ],
  ])('is not called held on %s', async (_, spoil) => {
    const w = world();
    await spoil(await gatewayRun(w, NOW, NEARLY_LOST), w.board);
    const [{ risk, notes }] = w.look().running;
    expect([risk.level, risk.earliestAt, notes]).toEqual([
      'at_risk',
      expect.any(Number),
      expect.arrayContaining(['hold_unverified']),
    ]);
  });

  it.each([
    ['/proc', PROC_TABLE, 'SIGSTOP'],
    ['ps', PS_TABLE, 'SIGCONT'],
  ])('by %s, a stop ends the client, the agent and its command, and never the gateway', async (_, table, signal) => {
    const { w, act, controls } = steered(table);
    const { id, runId, client, gateway, agent } = await gatewayRun(w, NOW);
    w.board.run(`UPDATE task_events SET created_at = unixepoch() WHERE kind = 'worker_bound'`);
    const [command, other] = [await agent.start('exec sleep 600'), await gateway.start('exec sleep 601')];
    await expect.poll(() => controls(id)).toMatchObject({ commands: [{ pid: command.pid, command: 'sleep 600' }] });
    // A stopped agent is a frozen one.
    process.kill(agent.pid, signal);
    expect(await act(id, { action: 'hold', runId })).toMatchObject({ result: 'done' });
    expect([client, agent, command, gateway, other].map((own) => own.isAlive())).toEqual([
      false,
      false,
      false,
      true,
      true,
    ]);
  });

  it('bars a nudge until the agent has begun, and once it has finished', async () => {
    const { w, act, controls } = steered();
    const { id, runId } = await gatewayRun(w, NOW, { age: 20, silent: null });
    await expect(act(id, { action: 'nudge', note: 'Use the cache' })).rejects.toThrow('has not begun');
    expect(w.board.all('SELECT * FROM task_comments')).toEqual([]);
    w.board.beat(id, NOW);
    expect((await controls(id)).bars.nudge).toBeNull();
    w.board.event(id, 'worker_result', NOW, { exit_code: 0 }, runId);
    expect((await controls(id)).bars.nudge.reason).toMatch('has finished');
  });
});

it.runIf(process.platform === 'linux').each([
  ['/proc', PROC_TABLE],
  ['ps', PS_TABLE],
])(
  'by %s, a stop ends a command that has left its worker, and spares a gateway and a worker that it started',
  async (_, table) => {
    const { w, act } = steered(table);
    const { id, runId, worker } = await runningProcess(w.board, NOW);
    const pins = { HERMES_KANBAN_TASK: id, HERMES_KANBAN_RUN_ID: String(runId), HERMES_KANBAN_DB: w.board.file };
    const [left, elsewhere] = await Promise.all(
      [pins, { ...pins, HERMES_KANBAN_DB: process.execPath }].map((env) => workerProcess('', { env })),
    );
    const gateway = await worker.start(`exec ${process.execPath} -e "setTimeout(() => 0, 1e5)" gateway run`, pins);
    const another = await worker.start('exec sleep 600', { HERMES_KANBAN_RUN_ID: '99' });
    await act(id, { action: 'hold', runId });
    expect([worker, left, elsewhere, gateway, another].map((own) => own.isAlive())).toEqual([
      false,
      false,
      true,
      true,
      true,
    ]);
  },
);

describe('a worker that outlives its run', () => {
  const strays = (w) => w.look().conditions.filter(({ kind }) => kind === 'leftover_worker');

  /** A run on another host that ended ten minutes ago, with calls this many seconds after that. */
  function closedRun(w, how, callsAfter) {
    const id = running(w.board, NOW - 600, { claimer: { host: 'elsewhere', pid: 4321 } });
    const { state, session } = calling(w, NOW - 600, { id, isLooping: false, usd: 3 });
    w.board.end(id, NOW - 600, how);
    for (const seconds of callsAfter) state.call(session, NOW - 600 + seconds, 'patch', { seconds });
    return { id, state, session };
  }

  it.each([[ending.wedged], [ending.scheduled], [ending.completed()], [ending.question('Why?')]])(
    'is an incident with its cost since, and the command that ends it',
    async (how) => {
      const { w, controls } = steered();
      const { id } = closedRun(w, how, [100, 200, 300, 590]);
      expect(strays(w)).toMatchObject([{ severity: 'act', card: { id }, cost: { usd: 0.75 } }]);
      expect((await controls(id)).bars.end_worker).toMatchObject({ command: 'kill 4321' });
    },
  );

  it('says when a second worker is beside it, and is over once its session has been quiet for 11 minutes', () => {
    const w = world();
    const { id } = closedRun(w, ending.wedged, [300, 600]);
    w.board.claim(id, NOW - 500);
    w.board.beat(id, NOW);
    expect(w.look().headline).toMatch('two workers in one workspace');
    expect(strays(w.pass(659))).toHaveLength(1);
    expect(strays(w.pass(1))).toEqual([]);
  });

  it('is not raised by closing calls, one slow last call, or a person who resumes the session', () => {
    const w = world();
    closedRun(w, ending.completed(), [10, 60]);
    closedRun(w, ending.completed(), [500]);
    const { state, session } = closedRun(w, ending.completed(), [400, 500]);
    state.insert('messages', { session_id: session, role: 'assistant', content: 'Done.', timestamp: NOW - 590 });
    expect(w.look()).toMatchObject({ verdict: 'ok' });
  });

  it.runIf(process.platform === 'linux')(
    'is found by its process alone, and ended without touching the next run',
    async () => {
      const { w, act } = steered();
      const [{ id, runId, worker }, gone] = [await runningProcess(w.board, NOW), await runningProcess(w.board, NOW)];
      for (const card of [id, gone.id]) w.board.end(card, NOW, ending.claimExpired);
      await gone.worker.kill();
      const next = await workerProcess(id);
      const nextRunId = w.board.claim(id, NOW, { pid: next.pid });
      expect(strays(w.pass(239))).toEqual([]);
      expect(strays(w.pass(1))).toMatchObject([{ card: { id }, runId }]);

      const before = dump(w.board);
      await expect(act(id, { action: 'end_worker', runId: nextRunId })).rejects.toMatchObject({ status: 409 });
      expect(await act(id, { action: 'end_worker', runId })).toMatchObject({ result: 'done' });
      expect([worker.isAlive(), next.isAlive(), dump(w.board), strays(w)]).toEqual([false, true, before, []]);
    },
  );
});
