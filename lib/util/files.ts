import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { readFileSync } from 'node:fs';

/** Reads a text file the way a browser would: UTF-8, unless a byte order mark says otherwise. */
export function readTextFile(path: string): string {
  return legacyHookDecode(readFileSync(path), 'utf-8');
}

/** For optional files whose absence or damage means "use the defaults". */
export function readOptionalTextFile(path: string): string | null {
  try {
    return readTextFile(path);
  } catch {
    return null;
  }
}
