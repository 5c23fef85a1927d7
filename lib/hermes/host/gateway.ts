import { integer, json, record, text, time, words } from '@/lib/hermes/cells';
import { readOptionalTextFile } from '@/lib/util/files';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from './processes';

/** What one home's files say of its gateway. */
export interface GatewayRecord {
  folder: string;
  pid: number | null;
  isAlive: boolean;
  /** Its pid was seen alive here and has gone, so no container hides it. */
  hasDied: boolean;
  beatAt: number | null;
  /** When it said that it had stopped, if that is its last word. */
  stoppedAt: number | null;
  /** The newest time in any of its files. */
  lastSignAt: number | null;
  memory: Memory | null;
  /** The command that started it. */
  argv: string[];
}

export interface Memory {
  totalKib: number;
  availableKib: number;
}

function memoryFrom(total: unknown, available: unknown): Memory | null {
  const [totalKib, availableKib] = [integer(total), integer(available)];
  return totalKib && availableKib !== null ? { totalKib, availableKib } : null;
}

/** Null off Linux, where Hermes neither derives a cap from memory nor holds back for it. */
export function readHostMemory(): Memory | null {
  const info = readOptionalTextFile('/proc/meminfo') ?? '';
  return memoryFrom(/^MemTotal:\s+(\d+)/m.exec(info)?.[1], /^MemAvailable:\s+(\d+)/m.exec(info)?.[1]);
}

/** Null if no gateway has ever run from this folder. */
export function readGateway(folder: string, before: GatewayRecord | undefined): GatewayRecord | null {
  const [running = {}, state = {}, beat = {}] = ['gateway.pid', 'gateway_state.json', 'state/gateway.heartbeat'].map(
    (name) => json(readOptionalTextFile(join(folder, name))),
  );
  const pid = integer(running.pid) ?? integer(state.pid) ?? integer(beat.pid);
  if (pid === null) return null;

  // Before 0.19, the only file that a gateway keeps rewriting is its cron loop's.
  const cron = statSync(join(folder, 'cron', 'ticker_heartbeat'), { throwIfNoEntry: false });
  const beatAt =
    beat.pid === undefined
      ? time(cron && cron.mtimeMs / 1000)
      : integer(beat.pid) === pid
        ? time(beat.updated_at)
        : null;
  const stateAt = time(state.updated_at);
  const isUp = integer(running.pid) === pid && isAlive(pid, { fingerprint: text(running.start_time) });
  const memory = record(beat.mem);
  return {
    folder,
    pid,
    beatAt,
    isAlive: isUp,
    hasDied: !isUp && before?.pid === pid && (before.isAlive || before.hasDied),
    stoppedAt: state.gateway_state === 'stopped' || state.gateway_state === 'startup_failed' ? stateAt : null,
    lastSignAt: Math.max(beatAt ?? 0, stateAt ?? 0) || null,
    memory: memoryFrom(memory.mem_total_kib, memory.mem_available_kib),
    argv: words(running.argv),
  };
}
