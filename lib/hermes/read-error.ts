import { messageOf } from '@/lib/util/format';

export type ReadErrorCode =
  'missing' | 'locked' | 'corrupt' | 'not_a_board' | 'no_permission' | 'read_only_folder' | 'wrong_user' | 'unreadable';

/** Why one of Hermes's files cannot be used, in words that finish the sentence "<file> …". */
export class ReadError extends Error {
  constructor(
    readonly code: ReadErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/** These mean a mistake in our SQL, unless the file itself is of a kind that SQLite cannot read. */
const isOurMistake = (code: string, message: string): boolean =>
  /^SQLITE_(ERROR|MISUSE|RANGE)/.test(code) && !message.includes('unsupported file format');

/** Only SQLite and the system can find fault with a file. Anything else is Lapsewatch's own failure, and is thrown on. */
export function toReadError(error: unknown): ReadError {
  if (error instanceof ReadError) return error;
  const { code = '', syscall } = (error ?? {}) as NodeJS.ErrnoException;
  if (!(syscall || String(code).startsWith('SQLITE_')) || isOurMistake(code, messageOf(error))) throw error;
  if (/^(ENOENT|ENOTDIR)/.test(code)) return new ReadError('missing', 'does not exist');
  if (/^(EACCES|EPERM)/.test(code)) return new ReadError('no_permission', 'may not be read by this user');
  if (/^SQLITE_(BUSY|LOCKED|PROTOCOL)/.test(code)) return new ReadError('locked', 'is locked by another process');
  if (code.startsWith('SQLITE_CORRUPT')) return new ReadError('corrupt', 'is damaged or cut short');
  if (code === 'SQLITE_NOTADB') return new ReadError('not_a_board', 'is not a SQLite database');
  if (code === 'SQLITE_READONLY_ROLLBACK') {
    return new ReadError('unreadable', 'holds an unfinished write, which Hermes will roll back when it next opens it');
  }
  if (/^SQLITE_(READONLY|CANTOPEN)/.test(code)) {
    return new ReadError('read_only_folder', 'cannot be opened, since SQLite may not write its helper files beside it');
  }
  return new ReadError('unreadable', `cannot be read (${messageOf(error)})`);
}
