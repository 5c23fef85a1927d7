import { readOptionalTextFile } from '@/lib/util/files';

const CLOCK_TICKS_PER_SECOND = 100;
/** The boot time that /proc reports drifts when the clock is adjusted. */
const BIRTH_TOLERANCE_SECONDS = 30;

interface Identity {
  /** Hermes's `<boot id>|<start ticks>`. */
  fingerprint?: string | null;
  bornAt?: number | null;
}

/** Whether the pid names a live process on this host and, where Linux can tell, still the same process. */
export function isAlive(pid: number, { fingerprint, bornAt }: Identity = {}): boolean {
  if (pid <= 0) return false;
  const stat = readOptionalTextFile(`/proc/${pid}/stat`);
  if (stat === null) return exists(pid);
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const startTicks = fields[19];
  if (fields[0] === 'Z') return false;

  const [bootId, recordedTicks] = fingerprint?.split('|') ?? [];
  if (recordedTicks && bootId === readOptionalTextFile('/proc/sys/kernel/random/boot_id')?.trim()) {
    return recordedTicks === startTicks;
  }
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
