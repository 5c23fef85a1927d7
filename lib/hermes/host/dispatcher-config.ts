import { integer, real, record, word, words, type Row } from '@/lib/hermes/cells';
import { readOptionalTextFile } from '@/lib/util/files';
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { parse, YAMLParseError } from 'yaml';
import { readGateway, readHostMemory, type GatewayRecord } from './gateway';
import { listProfiles, profileFolder, type Environment, type Home } from './home';

/** The dispatcher's settings as Hermes's files give them. Undefined means that the files are silent. */
export interface DispatcherConfig {
  file: string | null;
  /** Where config.yaml fails to parse. */
  syntaxError: { line: number | null } | null;
  intervalSeconds?: number;
  staleTimeoutSeconds?: number;
  failureLimit?: number;
  maxSpawn?: number;
  maxInProgress?: number;
  maxPerProfile?: number;
  leaseSeconds?: number;
  cooldownSeconds?: number;
  crashGraceSeconds?: number;
  /** The worker cap of releases that derive one when `maxInProgress` is unset. */
  memoryCap: number | null;
  /** So little is free that releases which heed it start nothing. */
  isShortOfMemory: boolean;
  /** Those that are set to dispatch. */
  gateways: GatewayRecord[];
  decomposesTriage: boolean;
  /** Folders with none of the files that make a profile. */
  emptyProfiles: string[];
  defaultAssignee: string | null;
  dispatchProfiles: string[] | null;
  dispatchesInGateway: boolean;
  dispatchesReviews: boolean;
  reconcilesOrphans: boolean;
  isPaused: boolean;
  profiles: string[] | null;
}

interface ConfigFile {
  file: string | null;
  syntaxError: DispatcherConfig['syntaxError'];
  kanban: Row;
}

const KIB_PER_WORKER = 512 * 1024;
const LEAST_FREE = { kib: 64 * 1024, share: 0.05 };
const IDENTITY_FILES = ['config.yaml', '.env', 'SOUL.md', 'profile.yaml', 'auth.json', 'state.db'];

/** The file is read every few seconds and is often long, so it is parsed only when its text has changed. */
const parsed = new Map<string, { source: string; kanban: Row }>();

function parseKanban(file: string, source: string): Row {
  const known = parsed.get(file);
  if (known?.source === source) return known.kanban;
  const kanban = record(record(parse(source, { version: '1.1', uniqueKeys: false, logLevel: 'error' })).kanban);
  parsed.set(file, { source, kanban });
  return kanban;
}

function readConfigFile(folder: string, env: Environment): ConfigFile {
  const file = join(folder, 'config.yaml');
  const source = readOptionalTextFile(file);
  if (source === null) return { file: null, syntaxError: null, kanban: {} };
  const expand = (value: unknown): unknown =>
    typeof value === 'string' ? value.replace(/\$\{(\w+)\}/g, (whole, name: string) => env[name] ?? whole) : value;
  try {
    const entries = Object.entries(parseKanban(file, source)).map(([key, value]) => [key, expand(value)]);
    return { file, syntaxError: null, kanban: Object.fromEntries(entries) as Row };
  } catch (error) {
    const line =
      error instanceof YAMLParseError
        ? Math.min(error.linePos?.[0].line ?? 1, source.trimEnd().split('\n').length)
        : null;
    return { file, syntaxError: { line }, kanban: {} };
  }
}

/** Python's `int()`: it truncates a float, but refuses "1.5" and "4h". */
function pythonInt(value: unknown): number | null {
  if (typeof value === 'boolean') return Number(value);
  return typeof value === 'string' && !/^\s*[+-]?\d+\s*$/.test(value) ? null : integer(value);
}

function atLeast(minimum: number, value: unknown): number | undefined {
  const number = pythonInt(value);
  return number !== null && number >= minimum ? number : undefined;
}

const isOn = (value: unknown): boolean => value === undefined || Boolean(value);

export function readDispatcherConfig(home: Home, env: Environment, before?: DispatcherConfig): DispatcherConfig {
  const profiles = listProfiles(home);
  const gateways = (profiles ?? [])
    .flatMap((profile) => profileFolder(home, profile) ?? [])
    .flatMap(
      (path) =>
        readGateway(
          path,
          before?.gateways.find((known) => known.folder === path),
        ) ?? [],
    )
    .filter((gateway) => isOn(readConfigFile(gateway.folder, env).kanban.dispatch_in_gateway));
  // The dispatcher reads the config of whichever home runs the dispatching gateway, and that may be a profile.
  const gateway = gateways.find((known) => known.isAlive);
  const folder = gateway?.folder ?? home.root;
  const memory = (gateway ?? gateways[0])?.memory ?? readHostMemory();
  const isEmpty = (profile: string): boolean =>
    !IDENTITY_FILES.some((name) =>
      lstatSync(join(profileFolder(home, profile) ?? '', name), { throwIfNoEntry: false }),
    );
  const own = readConfigFile(folder, env);
  const managed = readConfigFile(env.HERMES_MANAGED_DIR || '/etc/hermes', env);
  const kanban = { ...own.kanban, ...managed.kanban };
  const ifSet = <Value>(key: string, coerce: (value: unknown) => Value): Value | undefined =>
    key in kanban ? coerce(kanban[key]) : undefined;
  const profileNames = (value: unknown): string[] =>
    words(value).flatMap((item) => item.split(',').map((name) => name.trim().toLowerCase()));

  return {
    file: own.file ?? managed.file,
    syntaxError: own.syntaxError,
    intervalSeconds: ifSet('dispatch_interval_seconds', (value) => Math.max(1, real(value) || 60)),
    staleTimeoutSeconds: ifSet('dispatch_stale_timeout_seconds', (value) => atLeast(1, value) ?? 0),
    failureLimit: atLeast(1, kanban.failure_limit),
    maxSpawn: atLeast(0, kanban.max_spawn),
    maxInProgress: atLeast(1, kanban.max_in_progress),
    maxPerProfile: atLeast(1, kanban.max_in_progress_per_profile),
    leaseSeconds: atLeast(1, env.HERMES_KANBAN_CLAIM_TTL_SECONDS),
    cooldownSeconds: atLeast(0, env.HERMES_KANBAN_RATE_LIMIT_COOLDOWN_SECONDS),
    crashGraceSeconds: atLeast(0, env.HERMES_KANBAN_CRASH_GRACE_SECONDS),
    memoryCap: memory && Math.min(8, Math.max(2, Math.floor(memory.totalKib / KIB_PER_WORKER))),
    isShortOfMemory:
      memory !== null && memory.availableKib < Math.max(LEAST_FREE.kib, LEAST_FREE.share * memory.totalKib),
    gateways,
    decomposesTriage: isOn(kanban.auto_decompose),
    emptyProfiles: (profiles ?? []).filter((profile) => profile !== 'default' && isEmpty(profile)),
    defaultAssignee: word(kanban.default_assignee)?.trim().toLowerCase() ?? null,
    dispatchProfiles: ifSet('dispatch_profiles', profileNames) ?? null,
    dispatchesInGateway: isOn(kanban.dispatch_in_gateway),
    dispatchesReviews: isOn(kanban.review_dispatch),
    reconcilesOrphans: isOn(kanban.reconcile_orphans),
    isPaused: [folder, home.root].some((candidate) => existsSync(join(candidate, 'ESTOP'))),
    profiles,
  };
}
