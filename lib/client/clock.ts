import type { Pulse } from '@/lib/contract/snapshot';
import { useSyncExternalStore } from 'react';

const TICK_MS = 250;

/** A moment on both of the browser's clocks: one can be set back, and the other stops while the machine sleeps. */
export interface Mark {
  wallMs: number;
  steadyMs: number;
}

export const mark = (secondsAgo: number = 0): Mark => ({
  wallMs: Date.now() - secondsAgo * 1000,
  steadyMs: performance.now() - secondsAgo * 1000,
});

export function secondsSince({ wallMs, steadyMs }: Mark): number {
  return Math.max(Date.now() - wallMs, performance.now() - steadyMs) / 1000;
}

let server: (Pick<Pulse, 'nowMs' | 'isFrozen'> & { steadyMs: number }) | null = null;

export function setServerTime({ nowMs, isFrozen }: Pick<Pulse, 'nowMs' | 'isFrozen'>): void {
  server = { nowMs, isFrozen, steadyMs: performance.now() };
}

/** Unix seconds by the server's clock, since a wall display's own is often wrong. */
export function serverNow(): number {
  const elapsedMs = server && !server.isFrozen ? performance.now() - server.steadyMs : 0;
  return Math.floor(((server?.nowMs ?? Date.now()) + elapsedMs) / 1000);
}

const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;

function subscribe(listener: () => void): () => void {
  if (listeners.size === 0) timer = setInterval(() => listeners.forEach((notify) => notify()), TICK_MS);
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) clearInterval(timer);
  };
}

/** A value that depends on the time. The component renders again only when the value changes. */
export function useTimed<Value extends string | number | boolean | null>(read: () => Value): Value {
  return useSyncExternalStore(subscribe, read, read);
}
