import Database from '#sqlite';
import { accessSync, constants, existsSync, statSync } from 'node:fs';
import type { Row } from './cells';
import { isInWalMode } from './change';
import { ReadError } from './read-error';

/** The columns that our queries name, by table. */
export type Layout = Record<string, readonly string[]>;

export interface Fetched {
  lists: unknown[][];
  toRow: (cells: unknown[]) => Row;
}

/**
 * A connection to one of Hermes's files. Queries name tables as `{table}`, and a column or table that this file lacks
 * reads as NULL or as empty, so one query serves every schema.
 */
export class Connection {
  private readonly columns = new Map<string, Set<string>>();
  private readonly statements = new Map<string, Database.Statement<unknown[], Row>>();

  constructor(
    readonly db: Database.Database,
    private readonly layout: Layout,
  ) {
    try {
      const probe = db.prepare<[string], string>('SELECT name FROM pragma_table_info(?)').pluck();
      for (const table of Object.keys(layout)) this.columns.set(table, new Set(probe.all(table)));
    } catch (error) {
      db.close();
      throw error;
    }
  }

  has(table: string, column: string): boolean {
    return this.columns.get(table)?.has(column) ?? false;
  }

  all(sql: string, ...parameters: unknown[]): Row[] {
    return this.prepare(sql).all(...parameters);
  }

  /** As `all`, but as lists of cells. Building rows takes longer than fetching, and needs no lock. */
  fetch(sql: string): Fetched {
    const statement = this.prepare(sql);
    const lists = statement.raw().all() as unknown as unknown[][];
    const names = statement
      .raw(false)
      .columns()
      .map(({ name }) => name);
    const blank: Row = Object.fromEntries(names.map((name) => [name, null]));
    const toRow = (cells: unknown[]): Row => {
      const row = { ...blank };
      names.forEach((name, index) => (row[name] = cells[index]));
      return row;
    };
    return { lists, toRow };
  }

  get(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.prepare(sql).get(...parameters);
  }

  /** The first column of the first row. */
  value(sql: string, ...parameters: unknown[]): unknown {
    return Object.values(this.get(sql, ...parameters) ?? {})[0];
  }

  close(): void {
    this.db.close();
  }

  prepare(sql: string): Database.Statement<unknown[], Row> {
    let statement = this.statements.get(sql);
    if (!statement) {
      statement = this.db.prepare<unknown[], Row>(sql.replace(/\{(\w+)\}/g, (_, table: string) => this.source(table)));
      this.statements.set(sql, statement);
    }
    return statement;
  }

  private source(table: string): string {
    const absent = (this.layout[table] ?? []).filter((column) => !this.has(table, column));
    if (absent.length === 0) return table;
    const nulls = absent.map((column) => `NULL AS ${column}`).join(', ');
    return this.columns.get(table)?.size
      ? `(SELECT rowid AS rowid, *, ${nulls} FROM ${table})`
      : `(SELECT NULL AS rowid, ${nulls} WHERE 0)`;
  }
}

/**
 * Opens, reads and closes. No connection is ever kept: it would stop Hermes's closing checkpoint, so that copies of the
 * file miss rows and a restored backup is corrupted. It never waits for a lock, which would stall every other board.
 */
export function withReadOnly<Result>(file: string, layout: Layout, read: (connection: Connection) => Result): Result {
  assertHarmlessToOpen(file);
  const connection = new Connection(new Database(file, { readonly: true, fileMustExist: true, timeout: 0 }), layout);
  try {
    connection.db.pragma('cache_size = -2000');
    return read(connection);
  } finally {
    connection.close();
  }
}

/** Opening an idle WAL file creates its -wal and -shm. If they belong to another user, Hermes can no longer write. */
function assertHarmlessToOpen(file: string): void {
  const stats = statSync(file);
  if (!stats.isFile()) throw new ReadError('not_a_board', 'is not a file');
  accessSync(file, constants.R_OK);
  const user = process.getuid?.() ?? stats.uid;
  // SQLite hands the helper files that root creates to the database's owner.
  if (user === stats.uid || user === 0) return;
  if ((existsSync(`${file}-wal`) && existsSync(`${file}-shm`)) || !isInWalMode(file)) return;
  throw new ReadError(
    'wrong_user',
    `belongs to user ${stats.uid}, and opening it as user ${user} could stop Hermes writing. Run Lapsewatch as its owner`,
  );
}
