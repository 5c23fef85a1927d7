import { json, word } from '@/lib/hermes/cells';
import { readOptionalTextFile } from '@/lib/util/files';
import { cut } from '@/lib/util/format';
import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve, sep } from 'node:path';

export type Environment = Record<string, string | undefined>;

export interface Home {
  /** Holds profiles and configuration. */
  root: string;
  /** Holds boards. */
  kanbanRoot: string;
  /** When set, the only board. */
  pinnedFile: string | null;
}

export interface BoardLocation {
  slug: string;
  name: string;
  file: string;
  logFolder: string;
}

const SLUG = /^[a-z0-9][a-z0-9_-]{0,63}$/;
const BOARD_FILE = 'kanban.db';

export function expandPath(path: string): string {
  return resolve(path.replace(/^~(?=$|[/\\])/, () => homedir()));
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

function subfolders(path: string): string[] {
  const names = isFolder(path) ? readdirSync(path) : [];
  return names.filter((name) => isFolder(join(path, name))).sort();
}

const rootAboveProfile = (path: string): string =>
  basename(dirname(path)) === 'profiles' ? dirname(dirname(path)) : path;

function rootFromEnvironment(env: Environment): string {
  const usual =
    process.platform === 'win32'
      ? join(env.LOCALAPPDATA ?? join(homedir(), 'AppData', 'Local'), 'hermes')
      : join(env.HOME ?? homedir(), '.hermes');
  const named = env.HERMES_HOME?.trim();
  if (!named) return usual;
  const path = expandPath(named);
  return `${realPath(path)}${sep}`.startsWith(`${realPath(usual)}${sep}`) ? usual : rootAboveProfile(path);
}

const isNamedBoardFile = (file: string): boolean => dirname(dirname(file)).endsWith(`${sep}kanban${sep}boards`);
const kanbanRootAround = (file: string): string => resolve(file, isNamedBoardFile(file) ? '../../../..' : '..');

export function looksLikeHome(folder: string): boolean {
  return [BOARD_FILE, 'kanban', 'profiles', 'config.yaml', 'state.db'].some((name) => existsSync(join(folder, name)));
}

export function isHomeNamedIn(env: Environment): boolean {
  return ['HERMES_HOME', 'HERMES_KANBAN_HOME', 'HERMES_KANBAN_DB'].some((name) => env[name]?.trim());
}

/** Finds Hermes as Hermes does. A home or file named to Lapsewatch itself outranks Hermes's variables. */
export function resolveHome(named: { home?: string; db?: string }, env: Environment): Home {
  const pinned = named.db ?? (named.home ? undefined : env.HERMES_KANBAN_DB?.trim());
  const pinnedFile = pinned ? realPath(expandPath(pinned)) : null;
  if (named.home) {
    const root = realPath(rootAboveProfile(expandPath(named.home)));
    return { root, kanbanRoot: root, pinnedFile };
  }
  if (named.db && pinnedFile && !env.HERMES_HOME?.trim()) {
    const root = kanbanRootAround(pinnedFile);
    return { root, kanbanRoot: root, pinnedFile };
  }
  const root = realPath(rootFromEnvironment(env));
  const kanbanRoot = env.HERMES_KANBAN_HOME?.trim();
  return { root, kanbanRoot: kanbanRoot ? realPath(expandPath(kanbanRoot)) : root, pinnedFile };
}

function locate(home: Home, folderName: string): BoardLocation & { archived: boolean } {
  const slug = folderName.toLowerCase();
  const folder = join(home.kanbanRoot, 'kanban', 'boards', folderName);
  const metadata = json(readOptionalTextFile(join(folder, 'board.json')));
  const isDefault = slug === 'default';
  return {
    slug,
    name: cut(word(metadata.name)?.trim() ?? (isDefault ? 'Default' : slug), 80),
    archived: Boolean(metadata.archived),
    file: home.pinnedFile ?? join(isDefault ? home.kanbanRoot : folder, BOARD_FILE),
    logFolder: isDefault ? join(home.kanbanRoot, 'kanban', 'logs') : join(folder, 'logs'),
  };
}

/** Every live board. A board in `watched` stays listed while its folder does, so that a deleted file is reported. */
export function listBoards(home: Home, watched: ReadonlySet<string> = new Set()): BoardLocation[] {
  if (home.pinnedFile) {
    const folderName = basename(dirname(home.pinnedFile));
    return [locate(home, isNamedBoardFile(home.pinnedFile) && SLUG.test(folderName) ? folderName : 'default')];
  }
  const boardsFolder = join(home.kanbanRoot, 'kanban', 'boards');
  const named = subfolders(boardsFolder).filter((name) => {
    const slug = name.toLowerCase();
    const holdsBoard = ['board.json', BOARD_FILE].some((file) => existsSync(join(boardsFolder, name, file)));
    return SLUG.test(slug) && slug !== 'default' && (holdsBoard || watched.has(slug));
  });
  return ['default', ...named].map((name) => locate(home, name)).filter((board) => !board.archived);
}

/** Null when the root shows no sign of holding Hermes's profiles, as beside a lone copied board. */
export function listProfiles(home: Home): string[] | null {
  if (!['profiles', 'config.yaml', 'state.db'].some((name) => existsSync(join(home.root, name)))) {
    return home.pinnedFile || !isFolder(home.root) ? null : ['default'];
  }
  const folder = join(home.root, 'profiles');
  // A process that outlives a deleted profile can make its folder again, so Hermes leaves a tombstone.
  const isLive = (name: string): boolean =>
    name !== 'default' && !name.startsWith('.') && !existsSync(join(folder, '.deleted', name));
  return ['default', ...subfolders(folder).filter(isLive)];
}

/** Null for a name that could reach outside the profiles folder. */
export function profileFolder(home: Home, profile: string): string | null {
  const name = profile.trim().toLowerCase();
  if (name === 'default') return home.root;
  return /^\w[\w.-]*$/.test(name) ? join(home.root, 'profiles', name) : null;
}

export function stateFile(home: Home, profile: string): string | null {
  const folder = profileFolder(home, profile);
  return folder && join(folder, 'state.db');
}

/** A path from the board is trusted only if it is one of this home's own state files. */
export function knownStateFile(home: Home, path: string | null): string | null {
  if (!path) return null;
  const known = (listProfiles(home) ?? []).map((profile) => stateFile(home, profile));
  return known.find((file) => file !== null && realPath(file) === realPath(path)) ?? null;
}

/** Whose history a run belongs to: the home's, unless the pinned file is none of its boards, as a backup is. */
export function ledgerHome(home: Home): string {
  const { pinnedFile, kanbanRoot } = home;
  const isListed = !pinnedFile || listBoards({ ...home, pinnedFile: null }).some(({ file }) => file === pinnedFile);
  return isListed ? kanbanRoot : pinnedFile;
}
