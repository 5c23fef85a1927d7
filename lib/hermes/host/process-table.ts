// The host's live processes: from /proc on Linux, and from `ps` elsewhere.
import { readOptionalTextFile } from '@/lib/util/files';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { ownPidSpace, statOf, timeOfTicks } from './processes';

/** What Hermes puts in a worker's environment, and its commands inherit. The rest of it holds keys, and is never kept. */
export interface Pins {
  cardId?: string;
  runId?: string;
  boardFile?: string;
  /** Ours, on a `hermes` command that acts for Lapsewatch: the process that started it. */
  caller?: string;
}

export interface HostProcess {
  pid: number;
  parent: number;
  /** Differs for a later process with the same pid. */
  fingerprint: string;
  startedAt: () => number;
  /** Unredacted. */
  command: () => string;
  pins: () => Pins;
}

export interface ProcessTable {
  /** Its fingerprints can be compared with those that Hermes records. */
  knowsHermesFingerprints: boolean;
  find: (pid: number) => HostProcess | null;
  all: () => HostProcess[];
}

function pinsIn(variables: string[]): Pins {
  const valueOf = (name: string): string | undefined =>
    variables.find((entry) => entry.startsWith(`${name}=`))?.slice(name.length + 1);
  return {
    cardId: valueOf('HERMES_KANBAN_TASK'),
    runId: valueOf('HERMES_KANBAN_RUN_ID'),
    boardFile: valueOf('HERMES_KANBAN_DB'),
    caller: valueOf('LAPSEWATCH_CALLER'),
  };
}

function fromProc(pid: number, space: string): HostProcess | null {
  const { 0: state, 1: parent, 19: ticks } = statOf(pid) ?? [];
  if (ticks === undefined || state === 'Z') return null;
  const wordsIn = (name: string): string[] => readOptionalTextFile(`/proc/${pid}/${name}`)?.split('\0') ?? [];
  return {
    pid,
    parent: Number(parent),
    fingerprint: `${space}|${ticks}`,
    startedAt: () => timeOfTicks(ticks),
    command: () => wordsIn('cmdline').join(' ').trim(),
    pins: () => pinsIn(wordsIn('environ')),
  };
}

export const PROC_TABLE: ProcessTable = {
  knowsHermesFingerprints: true,
  find: (pid) => fromProc(pid, ownPidSpace()),
  all: () => {
    const space = ownPidSpace();
    return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && fromProc(Number(name), space)) || []);
  },
};

const PS_LINE = /^ *(\d+) +(\d+) +(\S+) +(\w+ \w+ +\d+ [\d:]+ \d+) +(.*)$/gm;

/** Throws if `ps` cannot be run, since an empty table would say that every worker has gone. */
function ps(...args: string[]): string {
  const env = { PATH: '/bin:/usr/bin', LC_ALL: 'C', TZ: 'UTC', NODE_ENV: process.env.NODE_ENV };
  const { stdout, error } = spawnSync('ps', args, { env, encoding: 'utf8', timeout: 5000, maxBuffer: 2 ** 26 });
  if (error) throw error;
  return stdout;
}

/** `e` appends each process's environment to its command, with nothing but a space between the entries. */
function fromPs(...selection: string[]): HostProcess[] {
  const lines = ps(...selection, ...['pid', 'ppid', 'stat', 'lstart', 'command'].flatMap((key) => ['-o', `${key}=`]));
  return [...lines.matchAll(PS_LINE)].flatMap(([, pid = '', parent, state = '', start = '', rest = '']) => {
    const pins = pinsIn(rest.split(/ (?=\w+=)/));
    const found = {
      pid: Number(pid),
      parent: Number(parent),
      fingerprint: start,
      startedAt: () => Date.parse(`${start} UTC`) / 1000,
      command: () => ps('ww', '-o', 'command=', '-p', pid).trim(),
      pins: () => pins,
    };
    return state.startsWith('Z') ? [] : found;
  });
}

export const PS_TABLE: ProcessTable = {
  knowsHermesFingerprints: false,
  find: (pid) => fromPs('eww', '-p', String(pid))[0] ?? null,
  all: () => fromPs('axeww'),
};

/** Null on Windows. */
export const HOST_TABLE = existsSync('/proc/self/stat') ? PROC_TABLE : process.platform === 'win32' ? null : PS_TABLE;
