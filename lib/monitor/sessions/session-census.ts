import type { UsagePart } from '@/lib/hermes/facts';
import { listProfiles, stateFile } from '@/lib/hermes/host/home';
import { ReadError } from '@/lib/hermes/read-error';
import { withStateFile } from '@/lib/hermes/sessions/state-file';
import { surveySessions, type LooseSession, type SurveyPosition } from '@/lib/hermes/sessions/survey';
import { baselineFrom } from '@/lib/rules/spend/baseline';
import type { Window } from '@/lib/rules/spend/calendar';
import type { Baseline } from '@/lib/rules/spend/run-cost';
import { sessionOwner, usageTokens } from '@/lib/store/usage-records';
import { cached, nowOf, pace } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';

const LOOKBACK_SECONDS = 90 * 86400;
const REPEAT_MS = 15 * 60_000;
const NEWEST: SurveyPosition = { startedAt: Number.MAX_SAFE_INTEGER, rowid: 0 };

/** Walks every profile's recent sessions for those that belong to no run: the user's chats, and stray workers. */
export class SessionCensus {
  readonly baseline: () => Baseline;
  private chats: Parameters<typeof baselineFrom>[0] = [];
  private readonly byFile = new Map<string, LooseSession[]>();
  private queue: { file: string; position: SurveyPosition; found: LooseSession[] }[] = [];
  private readonly isDue: () => boolean;

  constructor(private readonly world: World) {
    const inputs = (): unknown[] => [this.chats, world.policy];
    this.baseline = cached(world.clock, Infinity, inputs, () => baselineFrom(this.chats, world.policy.chatTokens));
    this.isDue = pace(world.clock, REPEAT_MS);
  }

  /** Reads one page, and returns whether there was one to read. */
  step(): boolean {
    if (this.queue.length === 0 && this.isDue()) {
      const files = (listProfiles(this.world.home) ?? []).flatMap(
        (profile) => stateFile(this.world.home, profile) ?? [],
      );
      this.queue = files.map((file) => ({ file, position: NEWEST, found: [] }));
    }
    const [job] = this.queue;
    if (!job) return false;

    const range = { since: nowOf(this.world.clock) - LOOKBACK_SECONDS, before: job.position };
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
    if (this.queue.length === 0) this.gatherChats();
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
    return sessionOwner(this.world.store, this.world.ledgerHome, file, sessionId) !== undefined;
  }

  private gatherChats(): void {
    const chats = [...this.byFile.values()].flat().filter((session) => session.kind === 'chat');
    this.chats = chats.map(({ usage, usedTools }) => ({ tokens: usageTokens(usage), usedTools }));
  }
}
