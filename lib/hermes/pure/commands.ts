import { join } from 'shlex';
import { keepNote } from './keep-note';

/** Terminals act on control characters even inside quotes. */
const hermes = (...words: string[]): string => join(['hermes', ...words].map((word) => word.replace(/\p{Cc}/gu, ' ')));

const command = (board: string, ...words: string[]): string => hermes('kanban', `--board=${board}`, ...words);

export const configCommand = (profile: string | null, key: string, value: string | number): string =>
  hermes(...(profile === null ? [] : ['-p', profile]), 'config', 'set', key, String(value));

export function reclaimCommand(board: string, cardId: string): string {
  return command(board, 'reclaim', '--reason=worker went silent', '--', cardId);
}

/** Parks the card, and then ends its worker, which scheduling leaves running. */
export function holdCommand(board: string, cardId: string, runId: number, pid: number): string {
  const pins = join(['env', `HERMES_KANBAN_TASK=${cardId.replace(/\p{Cc}/gu, ' ')}`, `HERMES_KANBAN_RUN_ID=${runId}`]);
  return `${pins} ${command(board, 'schedule', '--', cardId)} | grep Scheduled && kill ${pid}`;
}

export const keepCommand = (board: string, cardId: string): string =>
  command(board, 'heartbeat', `--note=${keepNote('an operator')}`, '--', cardId);

export const assignCommand = (board: string, cardId: string, profile: string): string =>
  command(board, 'assign', '--', cardId, profile);

/** Turns each link round, so that the children start and their maker waits for them. */
export function untangleCommand(board: string, cardId: string, childIds: string[], isBlocked: boolean): string {
  return [
    // Children can be linked to each other too, and Hermes refuses a link that would close a cycle.
    ...childIds.map((id) => command(board, 'unlink', '--', cardId, id)),
    ...childIds.map((id) => command(board, 'link', '--', id, cardId)),
    ...(isBlocked ? [command(board, 'unblock', '--', cardId)] : []),
  ].join(' && ');
}

export function reconcileCommand(board: string, cardIds: [string, string], profile: string, files: string[]): string {
  return command(
    board,
    'create',
    `--assignee=${profile}`,
    ...cardIds.map((id) => `--parent=${id}`),
    `--body=Both cards ran at the same time and changed: ${files.join(', ')}`,
    '--',
    `Reconcile ${cardIds.join(' and ')}`,
  );
}
