// Simulated workers, which pass the gate and whose tools give results of a usual size.
import type { SimBoard } from '@/lib/demo/sim-board';
import { comeToGate } from '@/lib/demo/sim-gate';
import type { SimHome } from '@/lib/demo/sim-home';
import type { SimState } from '@/lib/demo/sim-state';
import { unixNow } from '@/lib/monitor/clock';
import { setTimeout as sleep } from 'node:timers/promises';

const OUTPUT = 'compiled one more module without complaint\n'.repeat(24);
let calls = 0;

/** Claims a new card, and returns it with its worker's session. The profile's `state.db` must be open. */
export function startWorker(home: SimHome, board: SimBoard, at: number): { id: string; session: string } {
  const id = board.card('Move one more report of the billing service to the new schema', at);
  board.claim(id, at);
  board.beat(id, unixNow());
  comeToGate(home.root, board.slug, board, id, at);
  return { id, session: home.state('coder').worker(id, at) };
}

/** One model call, with its tool's result. */
export function step(state: SimState, session: string, at: number, isRepeat: boolean = false): void {
  const part = isRepeat ? 0 : (calls += 1);
  const result = JSON.stringify({ output: `part ${part}\n${OUTPUT}`, exit_code: 0 });
  state.call(session, at, 'terminal', { command: `make part-${part}` }, result);
  state.spend(session, 900);
}

/** Each worker takes a step every `everySeconds`, evenly spread. `looping` repeats itself. */
export async function work(
  state: SimState,
  sessions: string[],
  seconds: number,
  { looping, everySeconds = 1 }: { looping?: string; everySeconds?: number } = {},
): Promise<void> {
  const startedMs = performance.now();
  const perSecond = sessions.length / everySeconds;
  for (let turn = 0; turn < seconds * perSecond; turn += 1) {
    const session = sessions[turn % sessions.length] ?? '';
    state.db.transaction(() => step(state, session, unixNow(), session === looping))();
    const earlyMs = startedMs + ((turn + 1) * 1000) / perSecond - performance.now();
    if (earlyMs > 0 || turn % 20 === 0) await sleep(Math.max(0, earlyMs));
  }
}
