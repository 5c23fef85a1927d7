import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 60_000;

/** Comparable between this process and a browser. */
export const wallMs = (): number => performance.timeOrigin + performance.now();

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? NaN;
}

/** Rests a varying time before each sample, so that samples do not fall into step with the server's polling. */
export async function sample<Value>(
  count: number,
  restMs: number,
  take: (index: number) => Value | Promise<Value>,
): Promise<Value[]> {
  const values: Value[] = [];
  for (let index = 0; index < count; index += 1) {
    await sleep(restMs * 2 * Math.random());
    values.push(await take(index));
  }
  return values;
}

/** How long it takes until the check passes. */
export async function timeUntil(holds: () => boolean | Promise<boolean>, restMs: number): Promise<number> {
  const start = performance.now();
  while (!(await holds())) {
    if (performance.now() - start > PATIENCE_MS) throw new Error(`This never held: ${String(holds)}`);
    await sleep(restMs);
  }
  return performance.now() - start;
}

async function timed(url: string, request?: RequestInit): Promise<{ ms: number; body: string }> {
  const start = performance.now();
  const response = await fetch(url, request);
  const body = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${body}`);
  return { ms: performance.now() - start, body };
}

export const timedGet = (url: string): ReturnType<typeof timed> => timed(url);

export const timedPost = (url: string, body: object): ReturnType<typeof timed> =>
  timed(url, { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });

export async function medianGet(url: string, count: number): Promise<number> {
  return percentile(await sample(count, 20, async () => (await timedGet(url)).ms), 0.5);
}
