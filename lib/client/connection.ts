import { isApiError } from '@/lib/contract/errors';
import type { Pulse, Snapshot } from '@/lib/contract/snapshot';
import { call, urlOf } from './api';

const RETRY_MS = 2000;
/** Two pulses have been missed: packets can stop without the socket closing. */
const SILENCE_MS = 11_000;
const HIDDEN_POLL_MS = 10_000;

export interface Receiver {
  onSnapshot: (snapshot: Snapshot) => void;
  onPulse: (pulse: Pulse) => void;
  onStreamChange: (isBroken: boolean) => void;
}

/**
 * Holds one stream for these boards (all, if none is named) and reconnects for ever. Browsers allow six connections to
 * a host, so a hidden tab polls instead unless `alwaysStreams`. Returns a function that disconnects.
 */
export function connect(boards: string[], alwaysStreams: boolean, receiver: Receiver): () => void {
  let source: EventSource | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let attempt = 0;

  const stop = (): void => {
    attempt += 1;
    source?.close();
    clearTimeout(timer);
  };

  const pollThenOpen = async (waitMs: number): Promise<void> => {
    stop();
    const own = attempt;
    timer = setTimeout(open, waitMs);
    try {
      const live = await call('GET /api/live', { board: boards });
      if (own !== attempt) return;
      live.snapshots.forEach(receiver.onSnapshot);
      receiver.onPulse(live.pulse);
    } catch (error) {
      // The token was revoked, and the same address now shows the sign-in page.
      if (isApiError(error) && error.status === 401) location.reload();
    }
  };

  const recover = (): void => {
    receiver.onStreamChange(true);
    void pollThenOpen(RETRY_MS);
  };

  function open(): void {
    if (document.hidden && !alwaysStreams) return void pollThenOpen(HIDDEN_POLL_MS);
    stop();
    const stream = (source = new EventSource(urlOf('GET /api/stream', { board: boards })));
    const on = <Data>(event: string, receive: (data: Data) => void): void =>
      stream.addEventListener(event, ({ data }: MessageEvent<string>) => {
        clearTimeout(timer);
        timer = setTimeout(recover, SILENCE_MS);
        receiver.onStreamChange(false);
        receive(JSON.parse(data) as Data);
      });
    on('snapshot', receiver.onSnapshot);
    on('pulse', receiver.onPulse);
    stream.onerror = recover;
    timer = setTimeout(recover, SILENCE_MS);
  }

  open();
  document.addEventListener('visibilitychange', open);
  return () => {
    stop();
    document.removeEventListener('visibilitychange', open);
  };
}
