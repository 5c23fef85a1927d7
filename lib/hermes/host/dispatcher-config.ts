import { words } from '@/lib/hermes/cells';
import { isRunning } from '@/lib/hermes/pure/gateway-signs';
import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import { NO_CONFIG_FILE, readConfigFile, type ConfigFault, type ConfigFile } from './config-file';
import { readGateway, readHostMemory, type GatewayRecord } from './gateway';
import { listProfiles, profileFolder, type Environment, type Home } from './home';
import { atLeast, differences, isOn, startSettingsIn, type StartSettings } from './start-settings';

interface ConfiguredGateway extends GatewayRecord {
  /** What it read as it started. Null unless its config.yaml was seen before anyone had edited it. */
  startedWith: StartSettings | null;
}

export type GatewayStart = Pick<ConfiguredGateway, 'folder' | 'identity' | 'startedWith'>;

/** The dispatcher's settings, as far as Hermes's files tell. Undefined means that they are silent. */
export interface DispatcherConfig extends StartSettings {
  file: string | null;
  editedAt: number;
  /** Where Hermes keeps its settings, if not in config.yaml. */
  backend: string | null;
  syntaxError: ConfigFault | null;
  /** Edited since the running gateway read them. */
  awaitingRestart: (keyof StartSettings)[];
  leaseSeconds?: number;
  cooldownSeconds?: number;
  crashGraceSeconds?: number;
  /** The worker cap of releases that derive one when `maxInProgress` is unset. */
  memoryCap: number | null;
  /** So little is free that releases which heed it start nothing. */
  isShortOfMemory: boolean;
  /** Those that dispatch, or would if they ran. */
  gateways: ConfiguredGateway[];
  /** The others. */
  idleGateways: ConfiguredGateway[];
  /** The running gateway that holds the dispatcher's lock. */
  dispatching: Pick<GatewayRecord, 'pid' | 'startedAt'> | null;
  decomposesTriage: boolean;
  /** Folders with none of the files that make a profile. */
  emptyProfiles: string[];
  dispatchProfiles: string[] | null;
  dispatchesReviews: boolean;
  isPaused: boolean;
  profiles: string[] | null;
}

/** What a monitor knows beside the files. */
interface Known {
  now: number;
  before?: DispatcherConfig;
  /** What was seen of gateways before this process began. */
  recall?: () => GatewayStart[];
  /** The process that started the newest running worker. */
  claimerPid?: number | null;
}

const KIB_PER_WORKER = 512 * 1024;
const LEAST_FREE = { kib: 64 * 1024, share: 0.05 };
const IDENTITY_FILES = ['config.yaml', '.env', 'SOUL.md', 'profile.yaml', 'auth.json', 'state.db'];

function withSettings(
  gateway: GatewayRecord,
  config: ConfigFile,
  { now, recall }: Known,
  before?: ConfiguredGateway,
): ConfiguredGateway {
  if (!isRunning(gateway, now) || gateway.startingAt !== null) return { ...gateway, startedWith: null };
  const remembered = before?.identity === gateway.identity ? before.startedWith : null;
  const isUnedited = config.editedAtMs <= gateway.pidWrittenAtMs && !config.fault;
  const recalled = (): StartSettings | null =>
    recall?.().find(({ folder, identity }) => folder === gateway.folder && identity === gateway.identity)
      ?.startedWith ?? null;
  return { ...gateway, startedWith: remembered ?? (isUnedited ? startSettingsIn(config.kanban) : recalled()) };
}

/** The first to start takes the lock and keeps it for life. A claim on the board settles which one that was. */
function lockHolder(running: ConfiguredGateway[], { before, claimerPid }: Known): ConfiguredGateway | undefined {
  return (
    running.find(({ pid }) => pid === claimerPid) ??
    running.find(({ pid }) => pid === before?.dispatching?.pid) ??
    running.toSorted((a, b) => a.pidWrittenAtMs - b.pidWrittenAtMs)[0]
  );
}

export function readDispatcherConfig(
  home: Home,
  env: Environment,
  known: Known = { now: Date.now() / 1000 },
): DispatcherConfig {
  const { now, before, claimerPid } = known;
  const named = env.HERMES_CONFIG_BACKEND?.trim().toLowerCase();
  const backend = named && named !== 'file' ? named : null;
  const managed = readConfigFile(env.HERMES_MANAGED_DIR || '/etc/hermes', env);
  const configIn = (folder: string): ConfigFile => {
    const own = backend ? NO_CONFIG_FILE : readConfigFile(folder, env);
    return {
      file: own.file ?? managed.file,
      editedAtMs: Math.max(own.editedAtMs, managed.editedAtMs),
      fault: own.fault,
      kanban: { ...own.kanban, ...managed.kanban },
    };
  };
  const isSetToDispatch = (folder: string): boolean => startSettingsIn(configIn(folder).kanban).dispatchesInGateway;

  const profiles = listProfiles(home);
  const everyGateway = (profiles ?? [])
    .flatMap((profile) => profileFolder(home, profile) ?? [])
    .flatMap((folder) => {
      const last = before?.gateways.concat(before.idleGateways).find((gateway) => gateway.folder === folder);
      const gateway = readGateway(folder, last);
      return gateway ? [withSettings(gateway, configIn(folder), known, last)] : [];
    });
  const gateways = everyGateway.filter(
    (gateway) =>
      (gateway.pid === claimerPid && isRunning(gateway, now)) ||
      (gateway.startedWith?.dispatchesInGateway ?? isSetToDispatch(gateway.folder)),
  );
  const holder = lockHolder(
    gateways.filter((gateway) => isRunning(gateway, now)),
    known,
  );
  // The dispatcher reads the config of whichever home runs the dispatching gateway, and that may be a profile.
  const awaited = gateways.find(({ hasDied }) => hasDied || !isSetToDispatch(home.root));
  const folder = (holder ?? awaited)?.folder ?? home.root;
  const { file, editedAtMs, fault, kanban } = configIn(folder);
  const inFile = startSettingsIn(kanban);
  const inForce = { ...(holder?.startedWith ?? inFile), ...(holder && { dispatchesInGateway: true }) };

  const memory = (holder ?? gateways[0])?.memory ?? readHostMemory();
  const isEmpty = (profile: string): boolean =>
    !IDENTITY_FILES.some((name) =>
      lstatSync(join(profileFolder(home, profile) ?? '', name), { throwIfNoEntry: false }),
    );
  const profileNames = (value: unknown): string[] =>
    words(value).flatMap((item) => item.split(',').map((name) => name.trim().toLowerCase()));

  return {
    ...inForce,
    file,
    editedAt: Math.floor(editedAtMs / 1000),
    backend,
    syntaxError: fault,
    awaitingRestart: fault && !fault.isRepeatedKey ? [] : differences(inForce, inFile),
    leaseSeconds: atLeast(1, env.HERMES_KANBAN_CLAIM_TTL_SECONDS),
    cooldownSeconds: atLeast(0, env.HERMES_KANBAN_RATE_LIMIT_COOLDOWN_SECONDS),
    crashGraceSeconds: atLeast(0, env.HERMES_KANBAN_CRASH_GRACE_SECONDS),
    memoryCap: memory && Math.min(8, Math.max(2, Math.floor(memory.totalKib / KIB_PER_WORKER))),
    isShortOfMemory:
      memory !== null && memory.availableKib < Math.max(LEAST_FREE.kib, LEAST_FREE.share * memory.totalKib),
    gateways,
    idleGateways: everyGateway.filter((gateway) => !gateways.includes(gateway)),
    dispatching: holder ? { pid: holder.pid, startedAt: holder.startedAt } : null,
    decomposesTriage: isOn(kanban.auto_decompose),
    emptyProfiles: (profiles ?? []).filter((profile) => profile !== 'default' && isEmpty(profile)),
    dispatchProfiles: 'dispatch_profiles' in kanban ? profileNames(kanban.dispatch_profiles) : null,
    dispatchesReviews: isOn(kanban.review_dispatch),
    isPaused: [folder, home.root].some((candidate) => existsSync(join(candidate, 'ESTOP'))),
    profiles,
  };
}
