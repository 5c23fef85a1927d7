import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { closeSync, openSync, readFileSync, readSync, statSync } from 'node:fs';

/** Reads a text file the way a browser would: UTF-8, unless a byte order mark says otherwise. */
export function readTextFile(path: string): string {
  // Node reads UTF-8 several times faster than bytes. A mark for UTF-16 is no UTF-8, and comes out as U+FFFD.
  const content = readFileSync(path, 'utf8');
  return /^[\uFEFF\uFFFD]/.test(content) ? legacyHookDecode(readFileSync(path), 'utf-8') : content;
}

/** For optional files whose absence or damage means "use the defaults". */
export function readOptionalTextFile(path: string): string | null {
  try {
    return readTextFile(path);
  } catch {
    return null;
  }
}

/** Null if there is no such file, or it cannot be reached. */
export function modifiedAtMs(path: string): number | null {
  try {
    return statSync(path).mtimeMs;
  } catch {
    return null;
  }
}

/** Up to `length` bytes from `offset`, which counts from the end if it is negative. Empty if there is no such file. */
export function readBytes(path: string, offset: number, length: number): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    const bytes = Buffer.alloc(length);
    const start = offset < 0 ? Math.max(0, statSync(path).size + offset) : offset;
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, start));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
