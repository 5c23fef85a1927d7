import { ApiError } from '@/lib/contract/errors';
import { messageOf } from '@/lib/util/format';

const FAULTS = {
  store_unwritable: ['Lapsewatch cannot save its own data', 'Free some space or mend the folder’s permissions.'],
  store_locked: [
    'Another process has locked Lapsewatch’s database',
    'Close whatever holds it, such as an sqlite3 shell or a backup.',
  ],
  store_corrupt: [
    'Lapsewatch’s own database is damaged',
    'Restore it from a backup, or move it away to begin a new one without its tokens and audit.',
  ],
} as const;

export interface StoreFault {
  code: keyof typeof FAULTS;
  brief: string;
  /** The cause, and what to do. */
  advice: string;
}

export function storeFault(error: unknown, file: string): StoreFault {
  const reported = String((error as { code?: unknown }).code);
  const code = /^SQLITE_(BUSY|LOCKED)/.test(reported)
    ? 'store_locked'
    : /^SQLITE_(CORRUPT|NOTADB)/.test(reported)
      ? 'store_corrupt'
      : 'store_unwritable';
  const [brief, remedy] = FAULTS[code];
  return { code, brief, advice: `${file}: ${messageOf(error)}. ${remedy}` };
}

export class StoreError extends ApiError {
  constructor(message: string, code: StoreFault['code'] = 'store_unwritable') {
    super(503, code, message);
  }
}

export const errorFor = ({ code, brief, advice }: StoreFault): StoreError =>
  new StoreError(`${brief}. ${advice}`, code);

/** For what can be done without: the store shows its own problem on every page. */
export function unlessStoreFails<Result, Fallback>(step: () => Result, fallback: Fallback): Result | Fallback {
  try {
    return step();
  } catch (error) {
    if (error instanceof StoreError) return fallback;
    throw error;
  }
}
