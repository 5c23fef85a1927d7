import type { LiveCard } from '@/lib/hermes/facts';
import type { GateRecord } from '@/lib/hermes/host/gate';
import type { Progress } from '@/lib/rules/runs/progress';

/** A waiting gate rewrites its record once a minute. After this long it has frozen or died. */
const RECORD_STANDS_SECONDS = 180;

export interface GateView {
  record: GateRecord | null;
  /** The run's profile has the plugin. */
  isInstalled: boolean;
  pauseIds: number[];
}

export const isWaiting = ({ waitingSince, writtenAt }: GateRecord, now: number): boolean =>
  waitingSince !== null && now - (writtenAt ?? 0) < RECORD_STANDS_SECONDS;

/** Only the plugin's own word proves that a run has a gate: one that began before the install has none. */
export function gateOf(
  { record, isInstalled }: GateView,
  { run }: LiveCard,
  { state }: Progress,
  now: number,
): 'waiting' | 'present' | 'expected' | 'none' {
  if (!record || record.runId !== run?.id) return isInstalled && state === 'starting' ? 'expected' : 'none';
  return isWaiting(record, now) ? 'waiting' : 'present';
}
