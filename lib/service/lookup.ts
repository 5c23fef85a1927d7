import type { WindowQuery } from '@/lib/api/schemas';
import type { Connection } from '@/lib/hermes/connection';
import { toReadError } from '@/lib/hermes/read-error';
import type { BoardWatcher } from '@/lib/monitor/board-watcher';
import type { Monitor } from '@/lib/monitor/monitor';
import type { Window } from '@/lib/rules/calendar';
import { ApiError, isApiError } from '@/lib/util/api-error';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 2000;
const RETRY_MS = 15;

export function requireBoard(monitor: Monitor, slug: string): BoardWatcher {
  const watcher = monitor.board(slug.toLowerCase());
  if (!watcher) throw new ApiError(404, 'board_not_found', `There is no board named “${slug.slice(0, 64)}”.`);
  return watcher;
}

/** One board, or all of them. */
export function boardsFor(monitor: Monitor, slug: string | undefined): BoardWatcher[] {
  return slug
    ? [requireBoard(monitor, slug)]
    : monitor.boards.flatMap(({ location }) => monitor.board(location.slug) ?? []);
}

/** Waits a moment for something that is usually about to be true. */
export async function soon(isReady: () => boolean): Promise<void> {
  const deadline = performance.now() + PATIENCE_MS;
  while (!isReady() && performance.now() < deadline) await sleep(RETRY_MS);
}

/** Tries again while the board is locked, between turns of the event loop, so that nothing else has to wait. */
export async function despiteLocks<Result>(step: () => Result): Promise<Result> {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      return step();
    } catch (error) {
      if (isApiError(error)) throw error;
      const failure = toReadError(error);
      if (failure.code !== 'locked')
        throw new ApiError(503, 'board_unreadable', `The board’s file ${failure.message}.`);
      if (performance.now() >= deadline) {
        throw new ApiError(
          503,
          'board_locked',
          'The board is locked by another process. Nothing was changed; try again.',
        );
      }
      await sleep(RETRY_MS * Math.random());
    }
  }
}

export function readBoard<Result>(watcher: BoardWatcher, read: (board: Connection) => Result): Promise<Result> {
  return despiteLocks(() => {
    if (watcher.source.failure) throw watcher.source.failure;
    return read(watcher.source.connection);
  });
}

export function windowOf(query: WindowQuery, now: number, usualSeconds: number): Window {
  const until = query.until ?? Math.max(now + 1, query.since ?? 0);
  const since = query.since ?? Math.max(0, Math.min(until, now) - usualSeconds);
  if (since > until) throw new ApiError(400, 'invalid_request', 'since: must not be later than until');
  return { since, until };
}
