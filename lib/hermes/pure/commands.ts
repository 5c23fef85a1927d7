import { join } from 'shlex';

/** Terminals act on control characters even inside quotes. */
const command = (board: string, ...words: string[]): string =>
  join(['hermes', 'kanban', `--board=${board}`, ...words].map((word) => word.replace(/\p{Cc}/gu, ' ')));

export function reclaimCommand(board: string, cardId: string): string {
  return command(board, 'reclaim', '--reason=worker went silent', '--', cardId);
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
