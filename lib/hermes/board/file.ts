import { openReadOnly, type Connection } from '@/lib/hermes/connection';
import { ReadError } from '@/lib/hermes/read-error';
import { accessSync, constants, statfsSync, statSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import { assertIsBoard, BOARD_LAYOUT } from './schema';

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

/** Linux's magic numbers. */
const FILE_SYSTEMS = new Map([
  [0xef53, 'ext4'],
  [0x58465342, 'XFS'],
  [0x9123683e, 'Btrfs'],
  [0x2fc12fc1, 'ZFS'],
  [0x01021994, 'tmpfs'],
  [0x794c7630, 'overlay'],
  [0x6969, 'NFS'],
  [0xfe534d42, 'SMB'],
  [0xff534d42, 'SMB'],
  [0x01021997, '9p'],
  [0x65735546, 'FUSE or virtiofs'],
]);
const SHARED_FILE_SYSTEMS = ['NFS', 'SMB', '9p', 'FUSE or virtiofs'];

export interface Storage {
  journalMode: string;
  fileSystem: string | null;
  /** WAL needs shared memory, which network and virtual-machine mounts get wrong. */
  isRisky: boolean;
}

export function storageOf(board: Connection, file: string): Storage {
  const journalMode = String(board.value('PRAGMA journal_mode')).toUpperCase();
  const fileSystem = FILE_SYSTEMS.get(statfsSync(file).type) ?? null;
  return { journalMode, fileSystem, isRisky: journalMode === 'WAL' && SHARED_FILE_SYSTEMS.includes(fileSystem ?? '') };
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
    const isReplaced = before !== null && stats.ino !== before.ino;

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
