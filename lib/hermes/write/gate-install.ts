// Puts the plugin into the root and every profile, and takes it out again. It needs neither `hermes` nor a network.
import { json, record } from '@/lib/hermes/cells';
import { gateFolder } from '@/lib/hermes/host/gate';
import { hasCurrentCopy, pluginFolder, profileHomes, shippedPlugin } from '@/lib/hermes/host/gate-installs';
import type { Home } from '@/lib/hermes/host/home';
import { PLUGIN_NAME } from '@/lib/hermes/host/plugins-config';
import { readOptionalTextFile, replaceFile } from '@/lib/util/files';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { withoutPlugin, withPlugin, type ConfigEdit } from './gate-config';

export interface GateChange {
  profile: string;
  isChanged: boolean;
  /** Why it could not be done there. The other profiles are still done. */
  trouble: string | null;
}

/** What installing did to one profile, so that exactly that can be undone. */
interface Receipt {
  edits: ConfigEdit[];
  madeConfig: boolean;
  madePluginsFolder: boolean;
}

/** Files are handled as Latin-1, in which any bytes survive. This is UTF-8's byte order mark in it. */
const MARK = '\xEF\xBB\xBF';
const UNEDITABLE = `Its config.yaml could not be edited safely. Check that it is valid YAML, and add ${PLUGIN_NAME} to the list plugins.enabled by hand.`;

const receiptFile = (home: Home, profile: string): string => join(gateFolder(home), 'installs', `${profile}.json`);

function readReceipt(home: Home, profile: string): Receipt | null {
  const found = json(readOptionalTextFile(receiptFile(home, profile)));
  const isEdit = (edit: unknown): boolean =>
    ['removed', 'inserted', 'left'].every((key) => typeof record(edit)[key] === 'string');
  return Array.isArray(found.edits) && found.edits.every(isEdit) ? (found as unknown as Receipt) : null;
}

function openConfig(folder: string): { file: string; exists: boolean; source: string; save: (text: string) => void } {
  const file = join(folder, 'config.yaml');
  const exists = fs.existsSync(file);
  const whole = exists ? fs.readFileSync(file, 'latin1') : '';
  const mark = whole.startsWith(MARK) ? MARK : '';
  const save = (text: string): void => replaceFile(file, Buffer.from(mark + text, 'latin1'));
  return { file, exists, source: whole.slice(mark.length), save };
}

function copyPlugin(target: string): void {
  // Writing through a link would change someone's own copy.
  if (fs.lstatSync(target, { throwIfNoEntry: false })?.isDirectory() === false) fs.unlinkSync(target);
  fs.mkdirSync(target, { recursive: true });
  for (const [name, source] of shippedPlugin()) replaceFile(join(target, name), source);
  for (const name of fs.readdirSync(target))
    if (!shippedPlugin().has(name)) fs.rmSync(join(target, name), { recursive: true });
}

function installIn(home: Home, profile: string, folder: string): Omit<GateChange, 'profile'> {
  const config = openConfig(folder);
  const enabled = withPlugin(config.source);
  if (!enabled) return { isChanged: false, trouble: UNEDITABLE };
  const [isEdited, isCurrent] = [enabled.edits.length > 0, hasCurrentCopy(folder)];
  const earlier = readReceipt(home, profile);
  const receipt: Receipt = {
    edits: isEdited ? enabled.edits : (earlier?.edits ?? []),
    madeConfig: !config.exists || earlier?.madeConfig === true,
    madePluginsFolder: !fs.existsSync(dirname(pluginFolder(folder))) || earlier?.madePluginsFolder === true,
  };
  fs.mkdirSync(dirname(receiptFile(home, profile)), { recursive: true });
  // A copy that is there with no receipt has lost it, and an empty one would say that its entry is not ours.
  if (isEdited || earlier || !fs.existsSync(pluginFolder(folder)))
    replaceFile(receiptFile(home, profile), JSON.stringify(receipt));
  if (!isCurrent) copyPlugin(pluginFolder(folder));
  if (isEdited) config.save(enabled.source);
  return { isChanged: isEdited || !isCurrent, trouble: null };
}

function uninstallFrom(home: Home, profile: string, folder: string): Omit<GateChange, 'profile'> {
  const [config, receipt, target] = [openConfig(folder), readReceipt(home, profile), pluginFolder(folder)];
  const source = withoutPlugin(config.source, receipt?.edits ?? null);
  const isChanged = source !== config.source || fs.existsSync(target);
  if (receipt?.madeConfig && source === '') fs.rmSync(config.file, { force: true });
  else if (source !== config.source) config.save(source);
  fs.rmSync(target, { recursive: true, force: true });
  const plugins = dirname(target);
  if (receipt?.madePluginsFolder && fs.existsSync(plugins) && fs.readdirSync(plugins).length === 0)
    fs.rmdirSync(plugins);
  return { isChanged, trouble: null };
}

function inEach(home: Home, change: typeof installIn): GateChange[] {
  return profileHomes(home).map(({ profile, folder }) => {
    try {
      return { profile, ...change(home, profile, folder) };
    } catch (error) {
      const { code, syscall, path = folder } = error as NodeJS.ErrnoException;
      if (!syscall) throw error;
      return { profile, isChanged: false, trouble: `${path} cannot be read or written (${code}).` };
    }
  });
}

/** It also brings outdated copies up to date, and changes nothing where all is well. */
export const installGate = (home: Home): GateChange[] => inEach(home, installIn);

/** Workers that wait go on, since the gate's folder is removed too. The caller must see that none is paused. */
export function uninstallGate(home: Home): GateChange[] {
  const changes = inEach(home, uninstallFrom);
  // The receipts are needed for another try.
  if (changes.every(({ trouble }) => trouble === null)) fs.rmSync(gateFolder(home), { recursive: true, force: true });
  return changes;
}
