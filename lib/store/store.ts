import Database from '#sqlite';
import { ApiError } from '@/lib/contract/errors';
import { messageOf } from '@/lib/util/format';
import { accessSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { MIGRATIONS } from './migrations';

const FILE_NAME = 'lapsewatch.db';
/** Other Lapsewatch commands share the file, and hold it only for moments. */
const LOCK_WAIT_MS = 2000;

export class StoreError extends ApiError {
  constructor(message: string) {
    super(503, 'store_unwritable', message);
  }
}

function migrate(db: Database.Database, migrations: readonly string[]): void {
  const version = (): number => db.pragma('user_version', { simple: true }) as number;
  if (version() > migrations.length) throw new Error('a newer Lapsewatch wrote it');
  if (version() === migrations.length) return;
  db.transaction(() => {
    for (const sql of migrations.slice(version())) db.exec(sql);
    db.pragma(`user_version = ${migrations.length}`);
  }).immediate();
}

/**
 * Lapsewatch's own database. It keeps SQLite's rollback journal, which, unlike WAL, stays readable on a full disk, in a
 * read-only folder and over NFS: tokens must be checked even then.
 */
export class Store {
  readonly file: string;
  /** Why nothing can be saved right now. */
  failure: string | null = null;
  /** Moves when the contents may have been swapped, so that whatever was remembered about them is read again. */
  generation = 0;
  private db: Database.Database;
  private readonly statements = new Map<string, Database.Statement>();

  constructor(
    readonly folder: string,
    private readonly migrations: readonly string[] = MIGRATIONS,
  ) {
    this.file = join(folder, FILE_NAME);
    try {
      this.db = this.openFile();
    } catch (error) {
      // A file that exists may hold tokens, and serving without them would let anyone in.
      if (this.mayHoldData()) throw new StoreError(`${this.file} cannot be opened: ${messageOf(error)}.`);
      this.failure = messageOf(error);
      this.db = new Database(':memory:');
      migrate(this.db, migrations);
    }
  }

  get isDurable(): boolean {
    return !this.db.memory;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.guarded(() => this.prepare(sql).all(...parameters) as Row[]);
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.guarded(() => this.prepare(sql).get(...parameters) as Row | undefined);
  }

  /** Only inside `write`. */
  run(sql: string, ...parameters: unknown[]): Database.RunResult {
    return this.prepare(sql).run(...parameters);
  }

  /** One transaction. */
  write<Result>(change: () => Result): Result {
    return this.guarded(() => this.db.transaction(change).immediate());
  }

  /** Notices a folder that can no longer be written to, and one that can again. */
  checkHealth(): void {
    try {
      if (this.failure === null) [this.folder, this.file].forEach((path) => accessSync(path, constants.W_OK));
      else this.reopen();
    } catch (error) {
      this.failure = messageOf(error);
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
      this.failure = error.message;
      throw new StoreError(`Lapsewatch cannot use ${this.file}: ${error.message}.`);
    }
  }

  private reopen(): void {
    const db = this.openFile();
    try {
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
  }

  private mayHoldData(): boolean {
    return existsSync(this.file) && statSync(this.file).size > 0;
  }

  private openFile(): Database.Database {
    mkdirSync(this.folder, { recursive: true, mode: 0o700 });
    if (!existsSync(this.file)) writeFileSync(this.file, '', { flag: 'a', mode: 0o600 });
    const db = new Database(this.file, { timeout: LOCK_WAIT_MS });
    try {
      migrate(db, this.migrations);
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
