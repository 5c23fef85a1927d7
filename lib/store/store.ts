import Database from '#sqlite';
import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorFor, StoreError, storeFault, type StoreFault } from './faults';
import { MIGRATIONS } from './migrations';
import { NewerFormatError, upgrade } from './upgrade';

export const storeFile = (folder: string): string => join(folder, 'lapsewatch.db');

/** Other Lapsewatch commands share the file, and hold it only for moments. */
const LOCK_WAIT_MS = 5000;
/** A recalled answer can lag another process's write by this much. */
const RECALL_MS = 100;

/**
 * Lapsewatch's own database. It keeps SQLite's rollback journal, which, unlike WAL, stays readable on a full disk, in a
 * read-only folder and over NFS: tokens must be checked even then.
 */
export class Store {
  readonly file: string;
  /** Why nothing can be saved right now. */
  failure: StoreFault | null = null;
  /** Moves when another process may have changed the contents, so that whatever was remembered of them is read again. */
  generation = 0;
  /** How often the file was found deleted or emptied, and begun anew. */
  resets = 0;
  private db: Database.Database;
  private lockWaitMs = LOCK_WAIT_MS;
  /** The file as we last left it. */
  private seen = { inode: 0, stamp: '', dataVersion: 0 };
  private readonly writes = new Map<number | 'any', number>();
  private readonly recalled = new Map<string, unknown[]>();
  private recalledFrom = { dataVersion: 0, lookedMs: -Infinity };
  private readonly statements = new Map<string, Database.Statement>();

  constructor(
    readonly folder: string,
    private readonly migrations: readonly string[] = MIGRATIONS,
  ) {
    this.file = storeFile(folder);
    try {
      this.db = this.openFile();
      this.noteFile();
    } catch (error) {
      this.failure = storeFault(error, this.file);
      // A file that exists may hold tokens, and serving without them would let anyone in.
      if (this.look().size > 0) {
        const why = error instanceof NewerFormatError ? `${this.file}: ${error.message}.` : this.failure.advice;
        throw new StoreError(`Its database cannot be opened. ${why}`, this.failure.code);
      }
      this.db = new Database(':memory:');
      upgrade(this.db, migrations);
    }
  }

  get isDurable(): boolean {
    return !this.db.memory;
  }

  /** The driver blocks the whole process while it waits, so a server waits only briefly. */
  waitForLocks(ms: number): void {
    this.lockWaitMs = ms;
    this.db.pragma(`busy_timeout = ${ms}`);
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.guarded(() => this.prepare(sql).all(...parameters) as Row[]);
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.guarded(() => this.prepare(sql).get(...parameters) as Row | undefined);
  }

  /** As `all`, for a small question that is asked on every turn. The answer is kept until the contents may have changed. */
  recall<Row>(sql: string, parameter: unknown): readonly Row[] {
    if (this.db.inTransaction || this.failure) return this.all(sql, parameter);
    if (performance.now() - this.recalledFrom.lookedMs >= RECALL_MS) {
      const dataVersion = this.guarded(() => this.dataVersion());
      if (dataVersion !== this.recalledFrom.dataVersion) this.recalled.clear();
      this.recalledFrom = { dataVersion, lookedMs: performance.now() };
    }
    const key = JSON.stringify(parameter) + sql;
    if (!this.recalled.has(key)) this.recalled.set(key, this.all(sql, parameter));
    return this.recalled.get(key) as Row[];
  }

  /** Only inside `write`. */
  run(sql: string, ...parameters: unknown[]): Database.RunResult {
    return this.prepare(sql).run(...parameters);
  }

  /** Many queries under one lock, which costs more to take than most of them do to run. */
  read<Result>(queries: () => Result): Result {
    return this.db.inTransaction ? queries() : this.guarded(() => this.db.transaction(queries).deferred());
  }

  /** One transaction. */
  write<Result>(change: () => Result): Result {
    if (this.failure?.code === 'store_corrupt') throw errorFor(this.failure);
    this.recalled.clear();
    const isUntouched = this.look().stamp === this.seen.stamp;
    const result = this.guarded(() => this.db.transaction(change).immediate());
    if (isUntouched) this.seen.stamp = this.look().stamp;
    return result;
  }

  /** Moves whenever an answer about this board may have changed. */
  versionOf(board: number): string {
    return [this.generation, board, this.writes.get(board), this.writes.get('any')].join(' ');
  }

  /** Only inside a write. */
  noteWriteTo(board: number | 'any'): void {
    this.writes.set(board, (this.writes.get(board) ?? 0) + 1);
  }

  /** Notices a file that has failed, changed or gone, and one that is mended. */
  checkHealth(): void {
    const { inode, stamp, size } = this.look();
    const isUntouched = stamp === this.seen.stamp;
    try {
      if (this.failure?.code === 'store_corrupt' && isUntouched) return;
      if (size === 0 || inode !== this.seen.inode || (this.failure && this.failure.code !== 'store_locked'))
        return this.reopen();

      [this.folder, this.file].forEach((path) => accessSync(path, constants.W_OK));
      if (this.failure) {
        this.db.exec('BEGIN IMMEDIATE; ROLLBACK');
        this.failure = null;
        this.waitForLocks(this.lockWaitMs);
      }
      if (isUntouched) return;
      // Bytes that change with no commit make the cached pages untrustworthy.
      if (this.dataVersion() === this.seen.dataVersion) return this.reopen();
      this.generation += 1;
      this.noteFile();
    } catch (error) {
      if (this.noteFailure(error).code === 'store_corrupt') this.seen.stamp = stamp;
    }
  }

  close(): void {
    this.db.close();
  }

  /** A failure is remembered until `checkHealth` finds it mended. */
  private guarded<Result>(step: () => Result): Result {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof Database.SqliteError)) throw error;
      throw errorFor(this.noteFailure(error));
    }
  }

  private noteFailure(error: unknown): StoreFault {
    const fault = storeFault(error, this.file);
    if (this.failure?.code !== 'store_corrupt' || fault.code !== 'store_locked') this.failure = fault;
    if (fault.code === 'store_locked') this.db.pragma('busy_timeout = 0');
    return fault;
  }

  private reopen(): void {
    const wasLost = this.isDurable && this.look().size === 0;
    const db = this.openFile();
    try {
      const isSuspect = this.failure?.code !== 'store_unwritable';
      const finding = isSuspect ? String(db.pragma('quick_check(1)', { simple: true })) : 'ok';
      if (finding !== 'ok') throw new Database.SqliteError('it fails SQLite’s integrity check', 'SQLITE_CORRUPT');
      // Large enough to need real space, since a full disk still takes a write that fits in a free page.
      db.exec('REPLACE INTO write_probe VALUES (1, randomblob(262144)); DELETE FROM write_probe');
    } catch (error) {
      db.close();
      throw error;
    }
    this.db.close();
    this.db = db;
    this.statements.clear();
    this.failure = null;
    this.generation += 1;
    this.resets += Number(wasLost);
    this.noteFile();
  }

  private look(): { inode: number; stamp: string; size: number } {
    try {
      const { ino, size, mtimeMs } = statSync(this.file);
      return { inode: ino, stamp: [ino, size, mtimeMs].join(), size };
    } catch {
      return { inode: 0, stamp: '', size: 0 };
    }
  }

  private dataVersion(): number {
    return this.db.pragma('data_version', { simple: true }) as number;
  }

  private noteFile(): void {
    this.recalled.clear();
    this.seen = { ...this.look(), dataVersion: this.dataVersion() };
  }

  private openFile(): Database.Database {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    if (!existsSync(this.file)) writeFileSync(this.file, '', { flag: 'a', mode: 0o600 });
    const db = new Database(this.file, { timeout: this.lockWaitMs });
    try {
      upgrade(db, this.migrations);
      db.pragma('cache_size = -8000');
      return db;
    } catch (error) {
      db.close();
      throw error;
    }
  }

  private prepare(sql: string): Database.Statement {
    const statement = this.statements.get(sql) ?? this.db.prepare(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
