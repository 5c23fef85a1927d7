import { readdirSync, readlinkSync } from 'node:fs';

/** What a process has open. Linux only. */
export function openFilesOf(pid: number | undefined): string[] {
  return readdirSync(`/proc/${pid}/fd`).flatMap((descriptor) => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${descriptor}`);
    } catch {
      // It was closed while we looked.
      return [];
    }
  });
}
