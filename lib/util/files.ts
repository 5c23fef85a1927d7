import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import * as fs from 'node:fs';

/** Reads a text file the way a browser would: UTF-8, unless a byte order mark says otherwise. */
export function readTextFile(path: string): string {
  // Node reads UTF-8 several times faster than bytes. A mark for UTF-16 is no UTF-8, and comes out as U+FFFD.
  const content = fs.readFileSync(path, 'utf8');
  return /^[\uFEFF\uFFFD]/.test(content) ? legacyHookDecode(fs.readFileSync(path), 'utf-8') : content;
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
    return fs.statSync(path).mtimeMs;
  } catch {
    return null;
  }
}

/** Up to `length` bytes from `offset`, which counts from the end if it is negative. Empty if there is no such file. */
export function readBytes(path: string, offset: number, length: number): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(path, 'r');
    const bytes = Buffer.alloc(length);
    const start = offset < 0 ? Math.max(0, fs.statSync(path).size + offset) : offset;
    return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, length, start));
  } catch {
    return Buffer.alloc(0);
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** A reader sees the old file or the new. A link stays a link, and the mode and owner are kept. `mode` is a new file's. */
export function replaceFile(path: string, content: Buffer | string, mode?: number): void {
  const before = fs.statSync(path, { throwIfNoEntry: false });
  const file = before ? fs.realpathSync(path) : path;
  const draft = `${file}.lapsewatch-${process.pid}`;
  // A rename would replace a file that its owner has made read-only.
  if (before) fs.accessSync(file, fs.constants.W_OK);
  try {
    fs.writeFileSync(draft, content, { mode: mode ?? before?.mode, flush: true });
    if (before) fs.chmodSync(draft, before.mode);
    if (before && process.getuid?.() === 0) fs.chownSync(draft, before.uid, before.gid);
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
