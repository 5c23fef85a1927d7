import { integer, json, record, text, time, words } from '@/lib/hermes/cells';
import { modifiedAtMs, readOptionalTextFile } from '@/lib/util/files';
import { join } from 'node:path';
import { isAlive } from './processes';
import { GATEWAY_SILENCE_SECONDS } from '@/lib/hermes/pure/constants';

/** What one home's files say of its gateway. */
export interface GatewayRecord {
  folder: string;
  pid: number;
  /** Differs after a restart, even in a container that gives out the same pid again. */
  identity: string;
  startedAt: number | null;
  /** When it said that it was starting, if that is its last word. It neither beats nor dispatches until it has connected. */
  startingAt: number | null;
  /** The gateway before it died almost as soon as it had started. */
  followsShortLife: boolean;
  /** To compare with other files' times. */
  pidWrittenAtMs: number;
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

const wasShortLived = ({ startedAt, lastSignAt }: GatewayRecord): boolean =>
  startedAt !== null && (lastSignAt ?? 0) - startedAt < GATEWAY_SILENCE_SECONDS;

/** Null if no gateway has ever run from this folder. */
export function readGateway(folder: string, before: GatewayRecord | undefined): GatewayRecord | null {
  const [running = {}, state = {}, beat = {}] = ['gateway.pid', 'gateway_state.json', 'state/gateway.heartbeat'].map(
    (name) => json(readOptionalTextFile(join(folder, name))),
  );
  const pid = integer(running.pid) ?? integer(state.pid) ?? integer(beat.pid);
  if (pid === null) return null;

  // The files outlive their process, and a new gateway replaces them one by one.
  const identity = `${pid} ${text(running.start_time ?? state.start_time)}`;
  const same = before?.identity === identity ? before : undefined;
  const lastWord = identity === `${integer(state.pid)} ${text(state.start_time)}` ? state.gateway_state : null;
  const stateAt = time(state.updated_at);
  // Before 0.19, the only file that a gateway keeps rewriting is its cron loop's.
  const cronAt = lastWord === null ? null : time(modifiedAtMs(join(folder, 'cron', 'ticker_heartbeat')));
  const isOwnBeat = integer(beat.pid) === pid;
  const beatAt = beat.pid === undefined ? cronAt : isOwnBeat ? time(beat.updated_at) : null;
  const wordAt = (...said: unknown[]): number | null =>
    said.includes(lastWord) && (stateAt ?? 0) >= (beatAt ?? 0) ? stateAt : null;
  const startingAt = wordAt('starting');
  const isUp = integer(running.pid) === pid && isAlive(pid, { fingerprint: text(running.start_time) });
  const memory = record(beat.mem);
  return {
    folder,
    pid,
    identity,
    startedAt: same?.startedAt ?? startingAt ?? (isOwnBeat && lastWord !== null ? time(beat.start_time) : null),
    startingAt,
    followsShortLife: same?.followsShortLife ?? (before !== undefined && wasShortLived(before)),
    pidWrittenAtMs: modifiedAtMs(join(folder, 'gateway.pid')) ?? 0,
    beatAt,
    isAlive: isUp,
    hasDied: !isUp && same !== undefined && (same.isAlive || same.hasDied),
    stoppedAt: wordAt('stopped', 'startup_failed'),
    lastSignAt: Math.max(beatAt ?? 0, stateAt ?? 0) || null,
    memory: memoryFrom(memory.mem_total_kib, memory.mem_available_kib),
    argv: words(running.argv),
  };
}
