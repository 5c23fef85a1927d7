import { setTimeout as sleep } from 'node:timers/promises';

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

export async function timedGet(url: string): Promise<{ ms: number; body: string }> {
  const start = performance.now();
  const response = await fetch(url);
  const body = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${body}`);
  return { ms: performance.now() - start, body };
}

export async function medianGet(url: string, count: number): Promise<number> {
  return percentile(await sample(count, 20, async () => (await timedGet(url)).ms), 0.5);
}
