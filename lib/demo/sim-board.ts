import { HERMES_DEFAULTS } from '@/lib/hermes/pure/constants';
import { createHash } from 'node:crypto';
import { appendFileSync, mkdirSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { boardSchema, type SimRelease } from './schema';
import type { SimEnding } from './sim-endings';
import { SimFile, type Cells, type Journal } from './sim-file';

const { leaseSeconds } = HERMES_DEFAULTS;
const asJson = (value: Cells | undefined): string | null => (value ? JSON.stringify(value) : null);

export interface BoardOptions {
  release?: SimRelease;
  journal?: Journal;
}

/** A board that is written the way Hermes would write it. Workers borrow this process's pid, so they look alive. */
export class SimBoard extends SimFile {
  private cardsMade = 0;

  constructor(
    file: string,
    private readonly logFolder: string,
    readonly slug: string,
    private readonly options: BoardOptions,
  ) {
    super(file, boardSchema(options.release ?? '0.23'), options.journal ?? 'wal');
  }

  row(id: string): Cells {
    return this.all('SELECT * FROM tasks WHERE id = ?', id)[0] ?? {};
  }

  set(id: string, cells: Cells): void {
    this.update('tasks', id, cells);
  }

  event(id: string, kind: string, at: number, payload?: Cells, runId: unknown = null): void {
    this.insert('task_events', { task_id: id, run_id: runId, kind, payload: asJson(payload), created_at: at });
  }

  /** Returns the new card's id. With parents it starts in todo. */
  card(title: string, at: number, { parents = [], ...cells }: Cells & { parents?: string[] } = {}): string {
    const id = `t_${createHash('sha1').update(`${this.slug} ${this.cardsMade++}`).digest('hex').slice(0, 8)}`;
    const status = parents.length ? 'todo' : 'ready';
    this.insert('tasks', { id, title, assignee: 'coder', status, created_at: at, ...cells });
    for (const parent of parents) this.insert('task_links', { parent_id: parent, child_id: id });
    this.event(id, 'created', at, { status: cells.status ?? status });
    return id;
  }

  /** Returns the new run's id. */
  claim(id: string, at: number, { pid = process.pid, host = hostname(), fingerprint }: Claimer = {}): number {
    const card = this.row(id);
    const claim = { claim_lock: `${host}:1`, claim_expires: at + leaseSeconds, worker_pid: pid };
    const run = { task_id: id, profile: card.assignee, status: 'running', started_at: at };
    const runId = this.insert('task_runs', { ...run, ...claim });
    this.set(id, { ...claim, status: 'running', started_at: card.started_at ?? at, current_run_id: runId });
    if (fingerprint) this.set(id, { worker_started_at: fingerprint });
    this.event(id, 'claimed', at, { lock: claim.claim_lock, expires: claim.claim_expires }, runId);
    if (pid !== null)
      this.event(id, 'spawned', at, { pid, ...(this.hasFingerprints && { started_at: fingerprint ?? null }) }, runId);
    return runId;
  }

  /** Heartbeats from `from` to `to`. */
  beat(id: string, from: number, to: number = from, every: number = 60): void {
    const runId = this.row(id).current_run_id;
    for (let at = from + ((to - from) % every); at <= to; at += every)
      this.event(id, 'heartbeat', at, undefined, runId);
    const cells = { last_heartbeat_at: to, claim_expires: to + leaseSeconds };
    this.set(id, cells);
    this.update('task_runs', runId, cells);
  }

  /** The renewals that a ticking dispatcher would have given a silent worker by `now`. */
  renewLease(id: string, now: number): void {
    const card = this.row(id);
    for (let at = Number(card.claim_expires) + 1; at <= now; at += leaseSeconds + 1) {
      this.set(id, { claim_expires: at + leaseSeconds });
      this.event(id, 'claim_extended', at, { claim_expires_now: at + leaseSeconds }, card.current_run_id);
    }
  }

  end(id: string, at: number, how: SimEnding): void {
    const card = this.row(id);
    const { outcome, status = 'ready', error = null, summary = null } = how;
    const released = { claim_lock: null, claim_expires: null, worker_pid: null };
    this.update('task_runs', card.current_run_id, {
      ...(this.hasFingerprints ? { claim_expires: null } : released),
      ...{ status: status === 'done' ? status : outcome, outcome, ended_at: at, error, summary },
      metadata: asJson(how.metadata ?? how.payload),
    });
    this.set(id, {
      ...released,
      ...{ status, current_run_id: null, completed_at: status === 'done' ? at : null },
      ...(how.isFailure && { consecutive_failures: Number(card.consecutive_failures) + 1, last_failure_error: error }),
      ...how.card,
    });
    this.event(id, how.event, at, how.payload, card.current_run_id);
  }

  /** The breaker trips. */
  giveUp(id: string, at: number, payload: Cells = {}): void {
    const card = this.row(id);
    this.set(id, { status: 'blocked' });
    this.event(id, 'gave_up', at, { failures: card.consecutive_failures, error: card.last_failure_error, ...payload });
  }

  comment(id: string, at: number, author: string, body: string): void {
    this.insert('task_comments', { task_id: id, author, body, created_at: at });
    this.event(id, 'commented', at, { author, len: body.length });
  }

  /** Adds one run's output to the card's worker log. */
  log(id: string, output: string): void {
    mkdirSync(this.logFolder, { recursive: true });
    appendFileSync(join(this.logFolder, `${id}.log`), `Query: work kanban task ${id}\n${output}\n`);
  }

  private get hasFingerprints(): boolean {
    return (this.options.release ?? '0.23') === '0.23';
  }
}

export interface Claimer {
  /** Null for a claim made by hand. */
  pid?: number | null;
  host?: string;
  fingerprint?: string;
}
