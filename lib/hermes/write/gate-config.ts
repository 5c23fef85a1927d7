// Switches the plugin on and off in the text of a config.yaml. Printing a parsed file would restyle it, so these are splices,
// and one is taken only if the file then means what it did, but for our name.
import { record } from '@/lib/hermes/cells';
import { isEnabledIn, parseConfig, PLUGIN_NAME, settingsIn } from '@/lib/hermes/host/plugins-config';
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { isMap, isScalar, isSeq, type Pair, type ParsedNode } from 'yaml';

interface Splice {
  at: number;
  removed: string;
  inserted: string;
}

/** A splice that was made, with a hash of the text that it left. The file itself can hold keys, so no copy is kept. */
export type ConfigEdit = Splice & { left: string };

type Entry = Pair<ParsedNode, ParsedNode | null>;

const OUR_LIST = `[${PLUGIN_NAME}]`;

const hashOf = (source: string): string => createHash('sha256').update(source).digest('hex');
const insertion = (at: number, inserted: string): Splice => ({ at, removed: '', inserted });
const spliced = (source: string, { at, removed, inserted }: Splice): string =>
  source.slice(0, at) + inserted + source.slice(at + removed.length);
const lineStart = (source: string, at: number): number => source.slice(0, at).lastIndexOf('\n') + 1;
const lineEnd = (source: string, at: number): number => at + source.slice(at).search(/\r?\n|$/);
const indentAt = (source: string, at: number): string => ' '.repeat(at - lineStart(source, at));
const newlineOf = (source: string): string => (source.includes('\r\n') ? '\r\n' : '\n');

function otherMeaning(source: string): unknown {
  const settings = settingsIn(source);
  if (!settings) return null;
  const plugins = record(settings.plugins);
  const others = (list: unknown): unknown =>
    Array.isArray(list) ? list.filter((name) => name !== PLUGIN_NAME) : (list ?? []);
  return { ...settings, plugins: { ...plugins, enabled: others(plugins.enabled), disabled: others(plugins.disabled) } };
}

const keepsMeaning = (source: string, splice: Splice): boolean =>
  isDeepStrictEqual(otherMeaning(source), otherMeaning(spliced(source, splice)));

const entryOf = (node: ParsedNode | null | undefined, name: string): Entry | undefined =>
  isMap(node) ? (node.items as Entry[]).findLast(({ key }) => isScalar(key) && key.value === name) : undefined;

/** Ways to give an entry its first item, or one more. `line` is the item as a block has it. */
function additions(source: string, { key, value }: Entry, line: string, inBrackets: string): Splice[] {
  if (!value) return [];
  const [start, end] = value.range;
  const newline = newlineOf(source);
  if (isScalar(value) && value.value === null) {
    const below = `${newline}${indentAt(source, key.range[0])}  ${line}`;
    const inserted = start === end ? ` ${inBrackets} ` : inBrackets;
    return [
      insertion(lineEnd(source, key.range[1]), below),
      { at: start, removed: source.slice(start, end), inserted },
    ];
  }
  if (!isMap(value) && !isSeq(value)) return [];
  if (value.flow) return [insertion(start + 1, inBrackets.slice(1, -1) + (value.items.length > 0 ? ', ' : ''))];
  const indent = indentAt(source, start);
  return [
    insertion(lineEnd(source, source.slice(0, end).trimEnd().length), newline + indent + line),
    insertion(start, line + newline + indent),
  ];
}

function waysToEnable(source: string): Splice[] {
  const root = parseConfig(source).contents;
  const plugins = entryOf(root, 'plugins');
  const enabled = entryOf(plugins?.value, 'enabled');
  if (enabled) return additions(source, enabled, `- ${PLUGIN_NAME}`, OUR_LIST);
  if (plugins) return additions(source, plugins, `enabled: ${OUR_LIST}`, `{enabled: ${OUR_LIST}}`);
  const newline = newlineOf(source);
  const block = ['plugins:', '  enabled:', `    - ${PLUGIN_NAME}`, ''].join(newline);
  const whole = `plugins: {enabled: ${OUR_LIST}}`;
  return [
    insertion(source.length, (/(^|\n)$/.test(source) ? '' : newline) + block),
    ...(root ? additions(source, { key: root, value: root } as Entry, whole, `{${whole}}`) : []),
  ];
}

/** Null if that list does not name the plugin. */
function removalFrom(source: string, name: 'enabled' | 'disabled'): Splice | null {
  const list = entryOf(entryOf(parseConfig(source).contents, 'plugins')?.value, name)?.value;
  if (!isSeq(list)) return null;
  const item = (list.items as ParsedNode[]).find((own) => isScalar(own) && own.value === PLUGIN_NAME);
  if (!item) return null;
  const [start, end] = item.range;
  const cut = (at: number, to: number): Splice => ({ at, removed: source.slice(at, to), inserted: '' });
  const after = (pattern: RegExp): number => pattern.exec(source.slice(end))?.[0].length ?? 0;
  if (list.flow) {
    const comma = after(/^\s*, */);
    return cut(comma ? start : start - (/, *$/.exec(source.slice(0, start))?.[0].length ?? 0), end + comma);
  }
  const dash = source.lastIndexOf('-', start);
  return source.slice(end, lineEnd(source, end)).includes('#')
    ? cut(dash, end)
    : cut(lineStart(source, dash), end + after(/^[ \t]*\r?\n?/));
}

/** Null if it cannot be done without changing something else. */
export function withPlugin(original: string): { source: string; edits: ConfigEdit[] } | null {
  if (!settingsIn(original)) return null;
  let source = original;
  const edits: ConfigEdit[] = [];
  const make = (splice: Splice | null | undefined): boolean => {
    if (!splice || !keepsMeaning(source, splice)) return false;
    source = spliced(source, splice);
    edits.push({ ...splice, left: hashOf(source) });
    return true;
  };
  while (make(removalFrom(source, 'disabled')));
  if (!isEnabledIn(source))
    make(waysToEnable(source).find((way) => keepsMeaning(source, way) && isEnabledIn(spliced(source, way))));
  return isEnabledIn(source) ? { source, edits } : null;
}

/** Takes the edits back, and keeps whatever has been changed since. With no record of them, it removes the plugin's name. */
export function withoutPlugin(current: string, edits: ConfigEdit[] | null): string {
  if (!settingsIn(current)) return current;
  let source = current;
  let isExact = edits !== null;
  const make = (splice: Splice | null): boolean => {
    if (!splice || splice.at < 0 || !keepsMeaning(source, splice)) return false;
    source = spliced(source, splice);
    return true;
  };
  for (const { at, removed, inserted, left } of edits?.toReversed() ?? []) {
    const isUntouched = hashOf(source) === left;
    const found = isUntouched ? at : inserted ? source.lastIndexOf(inserted) : -1;
    const undo = { at: found, removed: inserted, inserted: removed };
    if (isUntouched || !isEnabledIn(spliced(source, undo))) make(undo);
    isExact &&= isUntouched;
  }
  while (!isExact && make(removalFrom(source, 'enabled')));
  return source;
}
