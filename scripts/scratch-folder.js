import { accessSync, constants, mkdtempSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const MEMORY = '/dev/shm';
const ROOM_BYTES = 2 ** 30;

/** In a container it is often tiny, or mounted so that no stand-in program can run from it. @type {() => boolean} */
function isMemoryUsable() {
  let probe;
  try {
    const { bavail, bsize } = statfsSync(MEMORY);
    probe = mkdtempSync(join(MEMORY, 'lapsewatch-probe-'));
    writeFileSync(join(probe, 'program'), '', { mode: 0o700 });
    accessSync(join(probe, 'program'), constants.X_OK);
    return bavail * bsize >= ROOM_BYTES;
  } catch {
    return false;
  } finally {
    if (probe) rmSync(probe, { recursive: true });
  }
}

/**
 * Where tests keep their files: in memory if possible, since each of their many commits waits for an fsync.
 * @type {() => string}
 */
export const scratchFolder = () => (isMemoryUsable() ? MEMORY : tmpdir());
