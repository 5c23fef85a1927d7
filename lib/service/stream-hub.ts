import { ApiError } from '@/lib/contract/errors';
import { LIMITS } from '@/lib/contract/limits';
import type { Pulse, Snapshot } from '@/lib/contract/snapshot';
import type { Boards } from '@/lib/monitor/handle';

const PULSE_MS = 5000;
/** No slug can be this. */
const PULSE_KEY = '';

const frame = (event: string, data: unknown): Uint8Array =>
  Buffer.from(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`);

/** One viewer's stream. It holds the newest frame of each board, so a slow reader skips ahead instead of queueing. */
class Subscriber {
  private readonly pending = new Map<string, Uint8Array>();
  private wake: (() => void) | null = null;

  constructor(readonly slugs: ReadonlySet<string> | null) {}

  offer(key: string, bytes: Uint8Array): void {
    this.pending.delete(key);
    this.pending.set(key, bytes);
    this.wake?.();
  }

  async next(): Promise<Uint8Array[]> {
    if (this.pending.size === 0) await new Promise<void>((resolve) => (this.wake = resolve));
    const frames = [...this.pending.values()];
    this.pending.clear();
    return frames;
  }
}

/** Sends each snapshot, encoded once, to every stream that asked for its board. */
export class StreamHub {
  private readonly subscribers = new Set<Subscriber>();

  constructor(
    private readonly monitor: Boards,
    private readonly build: string,
  ) {
    monitor.subscribe({ onSnapshot: (snapshot) => this.broadcast(snapshot), onBoardsChanged: () => this.sendPulse() });
    setInterval(() => this.sendPulse(), PULSE_MS).unref();
  }

  pulse(): Pulse {
    const { clock, now, boards } = this.monitor;
    return {
      now,
      nowMs: clock.nowMs(),
      isFrozen: clock.isFrozen,
      build: this.build,
      boards: boards.map(({ slug, name, freshness }) => ({ slug, name, ageSeconds: freshness.ageSeconds })),
    };
  }

  open(slugs: string[] | null, first: Snapshot[], signal: AbortSignal): ReadableStream<Uint8Array> {
    if (this.subscribers.size >= LIMITS.streams) {
      throw new ApiError(503, 'too_many_streams', `At most ${LIMITS.streams} streams can be open at once.`);
    }
    const subscriber = new Subscriber(slugs && new Set(slugs));
    for (const snapshot of first) subscriber.offer(snapshot.slug, frame('snapshot', snapshot));
    subscriber.offer(PULSE_KEY, frame('pulse', this.pulse()));
    const leave = (): void => void this.subscribers.delete(subscriber);
    if (!signal.aborted) this.subscribers.add(subscriber);
    signal.addEventListener('abort', leave, { once: true });
    return new ReadableStream(
      {
        pull: async (controller) => (await subscriber.next()).forEach((bytes) => controller.enqueue(bytes)),
        cancel: leave,
      },
      { highWaterMark: 0 },
    );
  }

  private broadcast(snapshot: Snapshot): void {
    let bytes: Uint8Array | undefined;
    for (const subscriber of this.subscribers) {
      if (subscriber.slugs?.has(snapshot.slug) ?? true)
        subscriber.offer(snapshot.slug, (bytes ??= frame('snapshot', snapshot)));
    }
  }

  private sendPulse(): void {
    const bytes = frame('pulse', this.pulse());
    for (const subscriber of this.subscribers) subscriber.offer(PULSE_KEY, bytes);
  }
}
