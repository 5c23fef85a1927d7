import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';

const OWNER_ONLY = 0o600;

/** Follows a link even to a file that is not there yet. */
function targetOf(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync(path);
  const isLink = fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)) : path;
}

/** A reader sees the old file or the new. A link stays a link, and the mode and owner are kept. */
export function saveSource(path: string, source: string): void {
  const file = targetOf(path);
  const before = fs.statSync(file, { throwIfNoEntry: false });
  // A rename would replace a file that its owner has made read-only.
  if (before) fs.accessSync(file, fs.constants.W_OK);
  else fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const draft = `${file}.lapsewatch-${process.pid}`;
  try {
    fs.writeFileSync(draft, source, { mode: OWNER_ONLY, flush: true });
    if (before) fs.chmodSync(draft, before.mode);
    if (before && process.getuid?.() === 0) fs.chownSync(draft, before.uid, before.gid);
    fs.renameSync(draft, file);
  } finally {
    fs.rmSync(draft, { force: true });
  }
}
