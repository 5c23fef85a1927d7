import type { Snapshot } from '@/lib/contract/snapshot';
import type { Connection } from '@/lib/hermes/connection';
import type { LiveCard } from '@/lib/hermes/facts';
import { knownStateFile, stateFile } from '@/lib/hermes/host/home';
import { ReadError } from '@/lib/hermes/read-error';
import { assertHasSessions, sessionsBefore, withStateFile } from '@/lib/hermes/sessions/state-file';
import { BURN_WINDOW_SECONDS, type Sample } from '@/lib/rules/spend/burn-rate';
import type { Ledger } from '@/lib/store/ledger';
import {
  backlog,
  backlogSize,
  lingeringRuns,
  liveRuns,
  retryUnlinked,
  saveMeasurement,
  saveNoCalls,
  saveSessionCount,
  sessionCounts,
  sessionOwner,
  settle,
  unsettledProfiles,
  usageTokens,
  type Measurement,
  type UnsettledRun,
} from '@/lib/store/usage-records';
import { groupBy, sumOf } from '@/lib/util/collections';
import { nowOf, pace } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';
import type { LiveLinker } from './live-linker';
import { isNews, isSettledAt, lingersFrom, measureRun, SETTLING_SECONDS } from './run-usage';
import { BRIEF_LOCK_MS } from './state-files';

const LINGERING_MS = 10_000;

/** With its card, while it is going. */
type MeteredRun = UnsettledRun & { card?: LiveCard };

/** Keeps the usage of one board's runs in the ledger. */
export class UsageMeter {
  /** The backlog of ended runs, by profile. */
  private readonly runsLeftBy = new Map<string, number>();
  /** When each ended run whose session goes on working was last written to, by its key. */
  readonly workingOn = new Map<number, number>();
  private readonly failures = new Map<string, ReadError>();
  private readonly goodReadAt = new Map<string, number>();
  private readonly samples = new Map<number, Sample[]>();
  /** What each state file was last read for, and its version then. */
  private readonly lastReads = new Map<string, string>();
  /** When it last looked, every run was settled. */
  isIdle = false;
  private runsMeasured = 0;
  private readonly startedAt: number;
  private readonly areLingeringDue: () => boolean;

  constructor(
    private readonly ledger: Ledger,
    private readonly world: World,
    private readonly linker: LiveLinker,
  ) {
    this.startedAt = nowOf(world.clock);
    this.areLingeringDue = pace(world.clock, LINGERING_MS);
  }

  get progress(): { runsLeft: number; runs: number } {
    const runsLeft = this.runsLeftBy.size && sumOf([...this.runsLeftBy.values()], (count) => count);
    return { runsLeft, runs: runsLeft && runsLeft + this.runsMeasured };
  }

  get problems(): Snapshot['usageProblems'] {
    return [...this.failures].map(([profile, error]) => ({
      profile,
      code: `usage_${error.code}`,
      message: `The usage of profile “${profile}” is not measured, because its state.db ${error.message}.`,
    }));
  }

  samplesOf(runKey: number): Sample[] {
    return this.samples.get(runKey) ?? [];
  }

  /** Measures the runs that are going or have just ended, and sizes up the backlog. Returns false if a lock kept some out. */
  measureLive(): boolean {
    const { store, board } = this.ledger;
    const now = nowOf(this.world.clock);
    const settledBy = now - SETTLING_SECONDS;
    this.noticeLateSessions();
    const profiles = unsettledProfiles(store, board.id);
    for (const profile of this.failures.keys()) if (!profiles.includes(profile)) this.failures.delete(profile);
    this.runsLeftBy.clear();
    this.isIdle = profiles.length === 0;
    let wasLockedOut = false;
    for (const profile of profiles) {
      const live = liveRuns(store, board.id, profile, settledBy);
      // With nothing live, one batch shows whether an unreadable profile has recovered.
      const isReadable = this.measure(live.length ? live : backlog(store, board.id, profile, settledBy));
      // A lasting fault is a problem of its own, and must not make every other worker wait.
      wasLockedOut ||= !isReadable && !this.failures.has(profile);
      const runsLeft = isReadable ? backlogSize(store, board.id, profile, settledBy) : 0;
      if (runsLeft > 0) this.runsLeftBy.set(profile, runsLeft);
    }
    if (this.areLingeringDue()) this.measure(lingeringRuns(store, board.id), 'lingering');
    for (const [key, samples] of this.samples) {
      if (now - (samples.at(-1)?.at ?? 0) > BURN_WINDOW_SECONDS + SETTLING_SECONDS) this.samples.delete(key);
    }
    return !wasLockedOut;
  }

  /** Measures one batch of the profile that has the most left. */
  measureBacklog(): void {
    const [profile, runsLeft] = [...this.runsLeftBy].sort((a, b) => b[1] - a[1])[0] ?? [];
    if (profile === undefined || runsLeft === undefined) return;
    const runs = backlog(this.ledger.store, this.ledger.board.id, profile, nowOf(this.world.clock) - SETTLING_SECONDS);
    if (this.measure(runs) && runs.length > 0 && runsLeft > runs.length)
      this.runsLeftBy.set(profile, runsLeft - runs.length);
    else this.runsLeftBy.delete(profile);
    this.runsMeasured = this.runsLeftBy.size ? this.runsMeasured + runs.length : 0;
  }

  /** Null if it has no session, or that cannot be read. Nothing is saved. */
  peek(unsettled: UnsettledRun): Measurement | null {
    const run = { ...unsettled, card: this.linker.running().get(unsettled.runId) };
    const [file] = this.byStateFile([run]).keys();
    const read = file ? withStateFile(file, (state) => this.read(state, file, run, nowOf(this.world.clock))) : null;
    return read instanceof ReadError ? null : read;
  }

  /** Returns whether every state file that the runs need could be read. */
  private measure(unsettled: readonly UnsettledRun[], batch: 'live' | 'lingering' = 'live'): boolean {
    if (unsettled.length === 0) return true;
    const now = nowOf(this.world.clock);
    const running = this.linker.running();
    const runs = unsettled.map((run) => ({ ...run, card: run.endedAt === null ? running.get(run.runId) : undefined }));
    let isReadable = true;
    for (const [file, own] of this.byStateFile(runs)) {
      const isSettling = own.some((run) =>
        batch === 'live' ? isSettledAt(run, now) : lingersFrom(run.activeAt, now) === null,
      );
      const purpose =
        file &&
        JSON.stringify([
          this.world.stateFiles.versionOf(file),
          own.map((run) => [run.key, run.endedAt, run.card?.details.gateway?.sessionId ?? run.admittedSessionId]),
        ]);
      if (
        file &&
        !isSettling &&
        this.lastReads.get(`${batch} ${file}`) === purpose &&
        !this.failures.has(own[0].profile)
      )
        continue;

      const measured = file
        ? withStateFile(file, (state) => {
            assertHasSessions(state);
            const measurements = own.map((run) => this.read(state, file, run, now));
            const givesUp = own.some((run, index) => !measurements[index] && isSettledAt(run, now));
            return { measurements, recount: givesUp ? this.recount(state, own[0].profile, now) : null };
          })
        : { measurements: [], recount: null };
      if (batch === 'live') this.noteRead(own[0].profile, measured instanceof ReadError ? measured : null);
      if (measured instanceof ReadError) isReadable = false;
      else {
        this.save(own, measured.measurements, measured.recount, now);
        if (file && purpose) this.lastReads.set(`${batch} ${file}`, purpose);
      }
    }
    return isReadable;
  }

  /** A state file can be filled or restored after its runs were given up on. More sessions from that time show it. */
  private noticeLateSessions(): void {
    for (const { profile, until, sessions } of sessionCounts(this.ledger.store, this.ledger.board.id)) {
      const file = stateFile(this.world.home, profile);
      const version = file && String(this.world.stateFiles.versionOf(file));
      if (!file || !version || this.lastReads.get(`count ${file}`) === version) continue;
      const recount = withStateFile(file, (state) =>
        sessionsBefore(state, until) === sessions ? null : this.recount(state, profile, until),
      );
      if (recount instanceof ReadError) continue;
      if (recount) this.ledger.write(recount);
      this.lastReads.set(`count ${file}`, version);
    }
  }

  /** Returns the write that notes how many sessions there are by `until`, and looks again if older ones have appeared. */
  private recount(state: Connection, profile: string, until: number): (board: number) => void {
    const { store, board } = this.ledger;
    const before = sessionCounts(store, board.id).find((count) => count.profile === profile);
    const hasGrown = before !== undefined && sessionsBefore(state, before.until) > before.sessions;
    const sessions = sessionsBefore(state, until);
    return (boardId) => {
      if (hasGrown) retryUnlinked(store, boardId, profile);
      saveSessionCount(store, boardId, { profile, until, sessions });
    };
  }

  private byStateFile(runs: MeteredRun[]): Map<string | null, [MeteredRun, ...MeteredRun[]]> {
    const paths = groupBy(runs, (run) => run.admittedStateFile).keys();
    const admitted = new Map([...paths].map((path) => [path, knownStateFile(this.world.home, path)]));
    return groupBy(runs, (run) =>
      run.card
        ? this.linker.fileOf(run.card)
        : (admitted.get(run.admittedStateFile) ?? stateFile(this.world.home, run.profile)),
    );
  }

  private read(state: Connection, file: string, run: MeteredRun, now: number): Measurement | null {
    const isTaken = (id: string): boolean =>
      (sessionOwner(this.ledger.store, this.ledger.ref.home, file, id)?.key ?? run.key) !== run.key;
    const liveLink = run.card && this.linker.linkOf(state, run.card);
    return measureRun(run, { state, file, now, isTaken, liveLink, watchedFrom: this.startedAt });
  }

  private save(
    runs: UnsettledRun[],
    measured: (Measurement | null)[],
    recount: ((board: number) => void) | null,
    now: number,
  ): void {
    const { store, ref } = this.ledger;
    const writes = runs.flatMap((run, index) => {
      const measurement = measured[index];
      if (measurement && run.endedAt === null)
        this.sample(run.key, { at: now, tokens: usageTokens(measurement.usage) });

      const activeAt = lingersFrom(measurement?.activeAt ?? null, now);
      if (measurement?.worksOn && activeAt !== null) this.workingOn.set(run.key, activeAt);
      else this.workingOn.delete(run.key);
      const settles = isSettledAt(run, now) && (run.activeAt === null || run.activeAt !== activeAt);
      return [
        ...(measurement && isNews(run, measurement)
          ? [(): void => saveMeasurement(store, ref.home, run.key, measurement)]
          : []),
        ...(measurement === null && run.diedAtStart && run.tokens === null
          ? [(): void => saveNoCalls(store, run.key)]
          : []),
        ...(settles ? [(): void => settle(store, run.key, activeAt)] : []),
      ];
    });
    if (writes.length > 0) this.ledger.write((board) => [recount, ...writes].forEach((write) => write?.(board)));
  }

  private sample(runKey: number, sample: Sample): void {
    const samples = this.samplesOf(runKey);
    if (sample.at - (samples.at(-1)?.at ?? 0) < 60) return;
    this.samples.set(runKey, [...samples.slice(-(BURN_WINDOW_SECONDS / 60 + 5)), sample]);
  }

  private noteRead(profile: string, error: ReadError | null): void {
    const at = this.world.clock.elapsedMs();
    if (!error) {
      this.goodReadAt.set(profile, at);
      this.failures.delete(profile);
    } else if (error.code !== 'locked' || at - (this.goodReadAt.get(profile) ?? -Infinity) > BRIEF_LOCK_MS) {
      this.failures.set(profile, error);
    }
  }
}
