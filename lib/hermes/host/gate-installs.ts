// Which profiles' workers will load the gate. A file is read again only once it has changed.
import { readOptionalTextFile } from '@/lib/util/files';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gateFolder } from './gate';
import { listProfiles, profileFolder, type Home } from './home';
import { isEnabledIn, PLUGIN_NAME } from './plugins-config';

export interface GateInstall {
  profile: string;
  /** An outdated copy is enabled, but differs from the one in this package. */
  state: 'current' | 'outdated' | 'missing';
}

export const pluginFolder = (profileHome: string): string => join(profileHome, 'plugins', PLUGIN_NAME);

let shipped: Map<string, string> | undefined;

/** The plugin in this package, by file name. This code runs from `dist/` or from its source. */
export function shippedPlugin(): Map<string, string> {
  if (shipped) return shipped;
  let root = import.meta.dirname;
  while (!existsSync(join(root, 'plugin', 'plugin.yaml')) && dirname(root) !== root) root = dirname(root);
  const folder = join(root, 'plugin');
  const names = readdirSync(folder).filter((name) => /\.(py|yaml)$/.test(name));
  return (shipped = new Map(names.map((name) => [name, readFileSync(join(folder, name), 'utf8')])));
}

function markOf(file: string): string | null {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : null;
  } catch {
    return null;
  }
}

const judged = new Map<string, { mark: string; passes: boolean }>();

function passes(file: string, test: (source: string) => boolean): boolean {
  const [mark, known] = [markOf(file), judged.get(file)];
  if (mark === null) return false;
  if (known?.mark === mark) return known.passes;
  const result = test(readOptionalTextFile(file) ?? '');
  judged.set(file, { mark, passes: result });
  return result;
}

/** Whether this profile's next worker will load the gate. */
export function hasGate(home: Home, profile: string): boolean {
  const folder = profileFolder(home, profile);
  return (
    folder !== null &&
    ['__init__.py', 'plugin.yaml', 'gate.py'].every((name) => existsSync(join(pluginFolder(folder), name))) &&
    existsSync(gateFolder(home)) &&
    passes(join(folder, 'config.yaml'), isEnabledIn)
  );
}

export const hasCurrentCopy = (profileHome: string): boolean =>
  [...shippedPlugin()].every(([name, own]) => passes(join(pluginFolder(profileHome), name), (copy) => copy === own));

/** The root, as `default`, and every profile. */
export function profileHomes(home: Home): { profile: string; folder: string }[] {
  return (listProfiles(home) ?? []).flatMap((profile) => {
    const folder = profileFolder(home, profile);
    return folder !== null && existsSync(folder) ? { profile, folder } : [];
  });
}

export function gateInstalls(home: Home): GateInstall[] {
  return profileHomes(home).map(({ profile, folder }) => ({
    profile,
    state: !hasGate(home, profile) ? 'missing' : hasCurrentCopy(folder) ? 'current' : 'outdated',
  }));
}
