import { ChangeDetector } from '@/lib/hermes/change';
import type { Clock } from '@/lib/monitor/clock';

/** A lock that follows a good read this closely is Hermes saving, not a fault. */
export const BRIEF_LOCK_MS = 10_000;

/** Lets a profile's `state.db` be read only when it has changed, so that none is opened while all is quiet. */
export class StateFiles {
  private readonly files = new Map<string, { detector: ChangeDetector; version: number }>();

  constructor(private readonly clock: Clock) {}

  /** Moves when the file does. A file that cannot be seen is always new, so that a read names what is wrong. */
  versionOf(file: string): number {
    const known = this.files.get(file) ?? { detector: new ChangeDetector(file), version: 0 };
    this.files.set(file, known);
    try {
      if (known.detector.poll(this.clock.elapsedMs()) !== 'none') known.version += 1;
    } catch {
      known.version += 1;
    }
    return known.version;
  }
}
