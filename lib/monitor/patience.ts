import { ApiError, isApiError } from '@/lib/contract/errors';
import { ReadError, toReadError } from '@/lib/hermes/read-error';
import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 2000;

const RETRY_MS = 15;

/** Waits a moment for something that is usually about to be true. */
export async function soon(isReady: () => boolean, patienceMs: number = PATIENCE_MS): Promise<void> {
  const deadline = performance.now() + patienceMs;
  while (!isReady() && performance.now() < deadline) await sleep(RETRY_MS);
}

function refusalFor({ code, message }: ReadError): ApiError {
  return code === 'locked'
    ? new ApiError(503, 'board_locked', 'The board is locked by another process. Nothing was changed; try again.')
    : new ApiError(503, 'board_unreadable', `The board’s file ${message}.`);
}

/** Tries again while the board or the store is locked, between turns of the event loop, so that nothing else has to wait. */
export async function despiteLocks<Result>(step: () => Result): Promise<Result> {
  const deadline = performance.now() + PATIENCE_MS;
  for (;;) {
    try {
      return step();
    } catch (error) {
      const failure = isApiError(error) ? error : refusalFor(toReadError(error));
      if (!failure.code.endsWith('_locked') || performance.now() >= deadline) throw failure;
      await sleep(RETRY_MS * Math.random());
    }
  }
}
