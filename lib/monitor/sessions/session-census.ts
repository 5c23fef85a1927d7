import type { UsagePart } from '@/lib/hermes/facts';
import { listProfiles, stateFile, type Home } from '@/lib/hermes/host/home';
import { ReadError } from '@/lib/hermes/read-error';
import { withStateFile } from '@/lib/hermes/sessions/state-file';
import { surveySessions, type LooseSession, type SurveyPosition } from '@/lib/hermes/sessions/survey';
import { baselineFrom } from '@/lib/rules/spend/baseline';
import type { Window } from '@/lib/rules/spend/calendar';
import type { Baseline } from '@/lib/rules/spend/run-cost';
import type { Store } from '@/lib/store/store';
import { sessionOwner, usageTokens } from '@/lib/store/usage-records';
import { nowOf, pace, type Clock } from '@/lib/monitor/clock';

const LOOKBACK_SECONDS = 90 * 86400;
const REPEAT_MS = 15 * 60_000;
const NEWEST: SurveyPosition = { startedAt: Number.MAX_SAFE_INTEGER, rowid: 0 };

/** Walks every profile's recent sessions for those that belong to no run: the user's chats, and stray workers. */
export class SessionCensus {
  baseline: Baseline;
  private readonly byFile = new Map<string, LooseSession[]>();
  private queue: { file: string; position: SurveyPosition; found: LooseSession[] }[] = [];
  private readonly isDue: () => boolean;

  constructor(
    private readonly home: Home,
    private readonly ledgerHome: string,
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly settingTokens: number,
  ) {
    this.baseline = baselineFrom([], settingTokens);
    this.isDue = pace(clock, REPEAT_MS);
  }

  /** Reads one page, and returns whether there was one to read. */
  step(): boolean {
    if (this.queue.length === 0 && this.isDue()) {
      const files = (listProfiles(this.home) ?? []).flatMap((profile) => stateFile(this.home, profile) ?? []);
      this.queue = files.map((file) => ({ file, position: NEWEST, found: [] }));
    }
    const [job] = this.queue;
    if (!job) return false;

    const range = { since: nowOf(this.clock) - LOOKBACK_SECONDS, before: job.position };
    const page = withStateFile(job.file, (state) => surveySessions(state, range, (id) => this.isLinked(job.file, id)));
    // A file that cannot be read keeps what the last pass found in it.
    if (!(page instanceof ReadError)) {
      job.found.push(...page.sessions);
      if (page.next) {
        job.position = page.next;
        return true;
      }
      this.byFile.set(job.file, job.found);
    }
    this.queue.shift();
    if (this.queue.length === 0) this.updateBaseline();
    return true;
  }

  /** The usage of each worker session in the window that no run accounts for. */
  unattributed({ since, until }: Window): UsagePart[][] {
    return [...this.byFile].flatMap(([file, sessions]) =>
      sessions
        .filter(
          ({ kind, id, startedAt }) =>
            kind === 'worker' && startedAt >= since && startedAt < until && !this.isLinked(file, id),
        )
        .map((session) => session.usage.parts),
    );
  }

  private isLinked(file: string, sessionId: string): boolean {
    return sessionOwner(this.store, this.ledgerHome, file, sessionId) !== undefined;
  }

  private updateBaseline(): void {
    const chats = [...this.byFile.values()].flat().filter((session) => session.kind === 'chat');
    this.baseline = baselineFrom(
      chats.map(({ usage, usedTools }) => ({ tokens: usageTokens(usage), usedTools })),
      this.settingTokens,
    );
  }
}
