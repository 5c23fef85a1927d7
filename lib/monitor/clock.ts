export interface Clock {
  /** Unix milliseconds. */
  nowMs: () => number;
  /** Milliseconds that only ever move forward, for ages and intervals. */
  elapsedMs: () => number;
  isFrozen: boolean;
}

export const nowOf = (clock: Clock): number => Math.floor(clock.nowMs() / 1000);

export function systemClock(frozenAt?: number): Clock {
  return {
    nowMs: () => (frozenAt === undefined ? Date.now() : frozenAt * 1000),
    elapsedMs: () => performance.now(),
    isFrozen: frozenAt !== undefined,
  };
}

export const unixNow = (): number => nowOf(systemClock());

/** Keeps a value until its key, or any item of a key that is a list, changes or it grows too old. */
export function cached<Value>(clock: Clock, maxAgeMs: number, keyOf: () => unknown, compute: () => Value): () => Value {
  let last: { key: unknown[]; at: number; value: Value } | undefined;
  return () => {
    const given = keyOf();
    const key = Array.isArray(given) ? given : [given];
    const at = clock.elapsedMs();
    if (!last || last.key.some((item, index) => item !== key[index]) || at - last.at >= maxAgeMs)
      last = { key, at, value: compute() };
    return last.value;
  };
}

/** A function that says yes at most once in each interval. */
export function pace(clock: Clock, intervalMs: number): () => boolean {
  let lastAt = -Infinity;
  return () => {
    const isDue = clock.elapsedMs() - lastAt >= intervalMs;
    if (isDue) lastAt = clock.elapsedMs();
    return isDue;
  };
}
