import { ROOT } from '@/test/support/launch';
import { execFileSync } from 'node:child_process';
import type { Recorder } from './record';

/** A call that need not wait, beside 50 pauses of other cards, with a new count at every tenth call. */
export function gateCall(folder: string, record: Recorder): void {
  const args = ['-B', '-m', 'bench.gate_call', folder];
  const times = JSON.parse(
    execFileSync(process.env.PYTHON ?? 'python3', args, { cwd: ROOT, encoding: 'utf8' }),
  ) as number[];
  record('A call through the gate, median', times[Math.floor(times.length / 2)] ?? NaN);
  record('A call through the gate, p99', times[Math.floor(times.length * 0.99)] ?? NaN);
}
