import type { Snapshot } from '@/lib/contract/snapshot';
import { log, logFailure } from '@/lib/log/log';
import { redact } from '@/lib/util/redact';
import { NOT_YET_READ, READING_HISTORY } from '@/lib/monitor/boards/board-problems';
import type { Listener } from '@/lib/monitor/handle';

/** Tells listeners of each snapshot that differs from the last, and logs the problems that come and go. */
export class Publisher {
  private readonly listeners = new Set<Listener>();
  private readonly last = new WeakMap<object, { content: string; codes: string[] }>();

  subscribe(listener: Listener): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  publish(board: object, snapshot: Snapshot): void {
    const content = JSON.stringify({ ...snapshot, now: 0, readAt: 0 });
    const before = this.last.get(board);
    if (content === before?.content) return;

    const problems = snapshot.problems.filter(
      ({ code }) => code !== READING_HISTORY.code && code !== NOT_YET_READ.code,
    );
    const codes = problems.map(({ code }) => code);
    for (const { code, message } of problems)
      if (!before?.codes.includes(code)) log.warn({ board: snapshot.slug, code }, redact(message));
    for (const code of before?.codes ?? [])
      if (!codes.includes(code)) log.info({ board: snapshot.slug, code }, 'A problem has cleared');
    this.last.set(board, { content, codes });
    this.tell((listener) => listener.onSnapshot(snapshot));
  }

  tell(call: (listener: Listener) => void): void {
    for (const listener of this.listeners) {
      try {
        call(listener);
      } catch (error) {
        logFailure(error, { part: 'listener' });
      }
    }
  }
}
