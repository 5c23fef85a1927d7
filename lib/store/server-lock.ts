import Database from '#sqlite';
import { readOptionalTextFile } from '@/lib/util/files';
import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Says that one process carries out a home's intents and sends its alerts. The system frees it when that process ends. */
export class ServerLock {
  private readonly file: string;
  private connection: Database.Database | null = null;

  constructor(dataFolder: string, home: string) {
    this.file = join(dataFolder, `server-${createHash('sha256').update(home).digest('hex').slice(0, 16)}`);
  }

  /** How its holder described itself. */
  get holder(): string {
    return readOptionalTextFile(`${this.file}.txt`) || 'one that is just starting';
  }

  /** Returns false if another process has it. A folder that cannot be written has no lock, and no intents either. */
  take(description: string): boolean {
    try {
      // Node has no file lock of its own, and SQLite's works on every system.
      this.connection = new Database(`${this.file}.lock`, { timeout: 0 });
      this.connection.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
      writeFileSync(`${this.file}.txt`, description);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'SQLITE_BUSY') return true;
      this.release();
      return false;
    }
    return true;
  }

  release(): void {
    this.connection?.close();
    this.connection = null;
  }
}
