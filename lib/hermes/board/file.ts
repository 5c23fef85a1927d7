import { withReadOnly, type Connection } from '@/lib/hermes/connection';
import { ReadError } from '@/lib/hermes/read-error';
import { accessSync, constants, statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { assertIsBoard, BOARD_LAYOUT } from './schema';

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

export interface FileStorage {
  journalMode: string;
  fileSystem: string | null;
  /** WAL needs shared memory, which network and virtual-machine mounts get wrong. */
  isRisky: boolean;
}

export function storageOf(board: Connection, file: string): FileStorage {
  const journalMode = String(board.value('PRAGMA journal_mode')).toUpperCase();
  const fileSystem = FILE_SYSTEMS.get(statfsSync(file).type) ?? null;
  return { journalMode, fileSystem, isRisky: journalMode === 'WAL' && SHARED_FILE_SYSTEMS.includes(fileSystem ?? '') };
}

export function withBoard<Result>(file: string, read: (board: Connection) => Result): Result {
  return withReadOnly(file, BOARD_LAYOUT, (board) => {
    assertIsBoard(board);
    return read(board);
  });
}

/** Throws if the board cannot be opened, as when it is locked. */
export const touchBoard = (file: string): void =>
  void withReadOnly(file, {}, (board) => board.value('PRAGMA schema_version'));

/** Up to this size a structural check takes a few milliseconds. */
const QUICK_CHECK_BYTES = 4 * 2 ** 20;

export function assertIsIntact(board: Connection): void {
  if (statSync(board.db.name).size <= QUICK_CHECK_BYTES && board.value('PRAGMA quick_check(1)') !== 'ok') {
    throw new ReadError('corrupt', 'is damaged: it fails SQLite’s integrity check');
  }
}

export function isWritable(file: string): boolean {
  try {
    [file, dirname(file)].forEach((path) => accessSync(path, constants.W_OK));
    return true;
  } catch {
    return false;
  }
}
