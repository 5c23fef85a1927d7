import { accessSync, constants, statSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { assertIsBoard, BOARD_LAYOUT } from './board-schema';
import { openReadOnly, type Connection } from './connection';
import { ReadError } from './read-error';

/** Up to this size a structural check takes a few milliseconds, so it is worth running whenever the file is opened. */
const QUICK_CHECK_BYTES = 4 * 2 ** 20;

export function openBoard(file: string): Connection {
  const board = openReadOnly(file, BOARD_LAYOUT);
  try {
    assertIsBoard(board);
    if (statSync(file).size <= QUICK_CHECK_BYTES && board.value('PRAGMA quick_check(1)') !== 'ok') {
      throw new ReadError('corrupt', 'is damaged: it fails SQLite’s integrity check');
    }
    return board;
  } catch (error) {
    board.close();
    throw error;
  }
}

export type Change = 'none' | 'committed' | 'opened' | 'replaced';

/** Keeps one read-only connection to a board, and notices commits, migrations, damage and replacement. */
export class BoardFile {
  private connection: Connection | null = null;
  private stats: Stats | null = null;
  private dataVersion: unknown;
  private schemaVersion: unknown;

  constructor(readonly path: string) {}

  /** Throws if the file cannot be read now. */
  poll(): { board: Connection; change: Change } {
    const stats = statSync(this.path);
    const before = this.stats;
    // A recreated file can be given the old inode number, but not the old birth time.
    const isReplaced =
      before !== null && (stats.ino !== before.ino || (hasBirthTime(stats) && stats.birthtimeMs !== before.birthtimeMs));

    if (this.connection && before && !isReplaced) {
      const dataVersion = this.connection.value('PRAGMA data_version');
      const isCommitted = dataVersion !== this.dataVersion;
      // Bytes or permissions that change without a commit make the connection's cached pages untrustworthy.
      const isTrusted = isCommitted
        ? this.connection.value('PRAGMA schema_version') === this.schemaVersion
        : stats.ctimeMs === before.ctimeMs && stats.size === before.size;
      if (isTrusted) {
        this.dataVersion = dataVersion;
        this.stats = stats;
        return { board: this.connection, change: isCommitted ? 'committed' : 'none' };
      }
    }

    this.close();
    const board = (this.connection = openBoard(this.path));
    this.dataVersion = this.schemaVersion = undefined;
    this.dataVersion = board.value('PRAGMA data_version');
    this.schemaVersion = board.value('PRAGMA schema_version');
    this.stats = stats;
    return { board, change: isReplaced ? 'replaced' : 'opened' };
  }

  isWritable(): boolean {
    try {
      [this.path, dirname(this.path)].forEach((path) => accessSync(path, constants.W_OK));
      return true;
    } catch {
      return false;
    }
  }

  close(): void {
    this.connection?.close();
    this.connection = null;
  }
}

/** Where the file system keeps no birth time, Node reports the change time in its place. */
const hasBirthTime = (stats: Stats): boolean => stats.birthtimeMs !== stats.ctimeMs;
