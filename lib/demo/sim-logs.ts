// Logs with no prompt, box or tool line: the two that 0.23 writes, and an earlier goal-mode worker's.
import { appendFileSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { SimHome } from './sim-home';

function append(file: string, lines: string[]): void {
  mkdirSync(dirname(file), { recursive: true });
  appendFileSync(file, lines.map((line) => `${line}\n`).join(''));
}

/** Adds lines to the log of a card on the default board. */
export function logQuietly({ root }: SimHome, cardId: string, lines: string[]): void {
  append(join(root, 'kanban', 'logs', `${cardId}.log`), lines);
}

/** What a 0.23 client leaves in its card's log. One that was refused has no session. */
export function logClient(
  home: SimHome,
  cardId: string,
  { session, output, exitCode }: { session?: string; output: string; exitCode: number },
): void {
  logQuietly(home, cardId, [
    ...(session ? [`Session: ${session}`] : []),
    output,
    '',
    `[kanban-worker-exit] rc=${exitCode}`,
  ]);
}

/** What a 0.23 agent leaves in the log that its profile's runs share. */
export function logAgent({ root }: SimHome, profile: string, pid: number, output: string): void {
  const lines = output.split('\n').map((line) => `[pid ${pid}] ${line}`);
  append(join(root, profile === 'default' ? '' : `profiles/${profile}`, 'logs', 'managed-worker.log'), lines);
}
