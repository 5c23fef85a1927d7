import { readOptionalTextFile } from '@/lib/util/files';

const CLOCK_TICKS_PER_SECOND = 100;
/** The boot time that /proc reports drifts when the clock is adjusted. */
const BIRTH_TOLERANCE_SECONDS = 30;

interface Identity {
  /** Hermes's `<boot id>:<pid 1's start ticks>|<start ticks>`, or the last part alone. */
  fingerprint?: string | null;
  bornAt?: number | null;
}

/** The fields of /proc/PID/stat from the state on; null where there is no such process, or no /proc. */
function statOf(pid: number): string[] | null {
  const stat = readOptionalTextFile(`/proc/${pid}/stat`);
  return stat === null ? null : stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

export const startTicksOf = (pid: number): string | null => statOf(pid)?.[19] ?? null;

/** The part of a fingerprint that names this boot and this pid namespace. */
export function ownPidSpace(): string {
  return `${readOptionalTextFile('/proc/sys/kernel/random/boot_id')?.trim() ?? ''}:${startTicksOf(1) ?? ''}`;
}

/** A host name proves nothing: a container can share it and have pids of its own. Null if the fingerprint does not say. */
export function sharesPids(fingerprint: string | null): boolean | null {
  const space = /^(.+)\|\d+$/.exec(fingerprint ?? '')?.[1];
  return space === undefined ? null : space === ownPidSpace();
}

/** Whether the pid names a live process here and, where Linux can tell, still the same process. */
export function isAlive(pid: number, { fingerprint, bornAt }: Identity = {}): boolean {
  if (pid <= 0) return false;
  const fields = statOf(pid);
  if (fields === null) return exists(pid);
  const startTicks = fields[19];
  if (fields[0] === 'Z') return false;
  const recordedTicks = /^(?:.*\|)?(\d+)$/.exec(fingerprint ?? '')?.[1];
  if (recordedTicks) return recordedTicks === startTicks;

  const bootedAt = bornAt ? /^btime (\d+)/m.exec(readOptionalTextFile('/proc/stat') ?? '')?.[1] : undefined;
  if (!bornAt || !bootedAt) return true;
  return Math.abs(Number(bootedAt) + Number(startTicks) / CLOCK_TICKS_PER_SECOND - bornAt) <= BIRTH_TOLERANCE_SECONDS;
}

function exists(pid: number): boolean {
  try {
    // Signal 0 delivers nothing: it only asks whether the process is there.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
