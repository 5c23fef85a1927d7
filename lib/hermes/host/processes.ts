import { readOptionalTextFile } from '@/lib/util/files';

const CLOCK_TICKS_PER_SECOND = 100;
/** The boot time that /proc reports drifts when the clock is adjusted. */
const DRIFT_SECONDS = 30;
/** No host stays up for this long, and no gateway began this soon after 1970. */
const LONGEST_UPTIME_SECONDS = 1e9;

interface Identity {
  /** Hermes's `<boot id>:<pid 1's start ticks>|<start ticks>`, or the last part alone. */
  fingerprint?: string | null;
}

/** The fields of /proc/PID/stat from the state on; null where there is no such process, or no /proc. */
export function statOf(pid: number): string[] | null {
  const stat = readOptionalTextFile(`/proc/${pid}/stat`);
  return stat === null ? null : stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

export const startTicksOf = (pid: number): string | null => statOf(pid)?.[19] ?? null;

let pidSpace: string | undefined;

/** The part of a fingerprint that names this boot and this pid namespace. */
export function ownPidSpace(): string {
  return (pidSpace ??= `${readOptionalTextFile('/proc/sys/kernel/random/boot_id')?.trim() ?? ''}:${startTicksOf(1) ?? ''}`);
}

/** A host name proves nothing: a container can share it and have pids of its own. Null if the fingerprint does not say. */
export function sharesPids(fingerprint: string | null): boolean | null {
  const space = /^(.+)\|\d+$/.exec(fingerprint ?? '')?.[1];
  return space === undefined ? null : space === ownPidSpace();
}

/** Whether the pid names a live process here and, where Linux can tell, still the same process. */
export function isAlive(pid: number, { fingerprint }: Identity = {}): boolean {
  if (pid <= 0) return false;
  const fields = statOf(pid);
  if (fields === null) return exists(pid);
  if (fields[0] === 'Z') return false;
  const recordedTicks = /^(?:.*\|)?(\d+)$/.exec(fingerprint ?? '')?.[1];
  return recordedTicks === undefined || recordedTicks === fields[19];
}

/** The Unix time of a start that /proc gives in ticks. */
export function timeOfTicks(ticks: string): number {
  const bootedAt = /^btime (\d+)/m.exec(readOptionalTextFile('/proc/stat') ?? '')?.[1];
  return Number(bootedAt) + Number(ticks) / CLOCK_TICKS_PER_SECOND;
}

/**
 * Whether the process with this pid is the one born at `birth`, which is a Unix time or seconds since boot. Null where that
 * cannot be told: a Unix time that differs may only mean that the clock was set since.
 */
export function isBornAt(pid: number, birth: number | null): boolean | null {
  const ticks = startTicksOf(pid);
  if (birth === null || ticks === null) return true;
  if (birth < LONGEST_UPTIME_SECONDS) return Math.abs(Number(ticks) / CLOCK_TICKS_PER_SECOND - birth) < 1;
  return Math.abs(timeOfTicks(ticks) - birth) <= DRIFT_SECONDS || null;
}

function exists(pid: number): boolean {
  try {
    // Signal 0 delivers nothing: it only asks whether the process is there.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM';
  }
}
