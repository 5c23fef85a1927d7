import { replaceFile } from '@/lib/util/files';
import * as fs from 'node:fs';
import { dirname, resolve } from 'node:path';

const OWNER_ONLY = 0o600;

/** Follows a link even to a file that is not there yet. */
function targetOf(path: string): string {
  if (fs.existsSync(path)) return fs.realpathSync(path);
  const isLink = fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? resolve(fs.realpathSync(dirname(path)), fs.readlinkSync(path)) : path;
}

export function saveSource(path: string, source: string): void {
  const file = targetOf(path);
  fs.mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  replaceFile(file, source, OWNER_ONLY);
}
