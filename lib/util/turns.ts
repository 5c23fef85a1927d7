// The server has one thread. Long work comes in steps, and these keep two long steps out of one turn of the event loop.
import { setImmediate as nextTurn } from 'node:timers/promises';

/** Work that has lasted this long gives way. */
export const SLICE_MS = 15;

let queue: Promise<void> = Promise.resolve();

/** Resolves in a turn of the event loop that no other caller is given. */
export const ownTurn = (): Promise<void> => (queue = queue.then(() => nextTurn()));

/** A function to await between steps. It gives way only when they have taken long. */
export function breather(sliceMs: number = SLICE_MS): () => Promise<void> {
  let sinceMs = performance.now();
  return async () => {
    if (performance.now() - sinceMs < sliceMs) return;
    await ownTurn();
    sinceMs = performance.now();
  };
}
