import Database from '#sqlite';
import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';

export type Cells = Record<string, unknown>;
export type Journal = 'wal' | 'delete';

/** A new SQLite file, written by a simulation. */
export class SimFile {
  db: Database.Database;
  private readonly statements = new Map<string, Database.Statement<unknown[], Cells>>();

  constructor(
    public file: string,
    schema: string,
    journal: Journal,
  ) {
    mkdirSync(dirname(file), { recursive: true });
    this.db = new Database(file);
    this.db.pragma('synchronous = OFF');
    this.db.pragma(`journal_mode = ${journal}`);
    this.db.exec(schema);
  }

  /** After `db.close()`. Hermes opens and closes its files for each piece of work. */
  reopen(): this {
    this.db = new Database(this.file, { fileMustExist: true });
    this.statements.clear();
    return this;
  }

  all(sql: string, ...values: unknown[]): Cells[] {
    return this.prepare(sql).all(...values);
  }

  run(sql: string, ...values: unknown[]): number {
    return Number(this.prepare(sql).run(...values).lastInsertRowid);
  }

  /** Returns the new row's id. */
  insert(table: string, cells: Cells): number {
    const names = Object.keys(cells);
    return this.run(`INSERT INTO ${table} (${names}) VALUES (${names.map(() => '?')})`, ...Object.values(cells));
  }

  update(table: string, id: unknown, cells: Cells): void {
    const assignments = Object.keys(cells).map((name) => `${name} = ?`);
    this.run(`UPDATE ${table} SET ${assignments} WHERE id = ?`, ...Object.values(cells), id);
  }

  private prepare(sql: string): Database.Statement<unknown[], Cells> {
    const statement = this.statements.get(sql) ?? this.db.prepare<unknown[], Cells>(sql);
    this.statements.set(sql, statement);
    return statement;
  }
}
