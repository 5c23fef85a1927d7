// Changes only the values that differ, so that the file stays its owner's: comments, order and layout.
import { groupBy } from '@/lib/util/collections';
import { isDeepStrictEqual } from 'node:util';
import { isCollection, isMap, isNode, isScalar, isSeq, parseDocument, Scalar, visit } from 'yaml';
import type { Document, Node, YAMLMap, YAMLSeq } from 'yaml';
import { apartFrom, assignComments, commentsIn, joined } from './comments';
import { parseSettings, SettingsError, tidied } from './file';
import { TWO_READINGS } from './numbers';
import type { SettingsFile } from './schema';
import { isSection, type Section } from './section';

/** A line's spaces, with and without its indent. An old indent may not fit beside a new line. */
const SPACES = [/ +/g, /(?<=\S) +/g];

function nodeFor(document: Document, value: unknown): Node {
  const node = document.createNode(value, { aliasDuplicateObjects: false }) as Node;
  visit(node, {
    Scalar(_, scalar) {
      if (typeof scalar.value === 'number' && TWO_READINGS.test(String(scalar.value))) scalar.minFractionDigits = 4;
    },
    Seq: (_, list) => void (list.flow = list.items.every(isScalar)),
  });
  return node;
}

/** Puts comments where an item was: above the one that followed it, or else at the end. */
function leave(comment: string | null | undefined, following: unknown, parent: YAMLMap | YAMLSeq): void {
  if (isNode(following)) following.commentBefore = joined(comment, following.commentBefore);
  else parent.comment = joined(comment, parent.comment);
}

function editMap(document: Document, map: YAMLMap, before: Section, after: Section): void {
  for (const name of new Set([...Object.keys(before), ...Object.keys(after)])) {
    const index = map.items.findIndex(({ key }) => isScalar(key) && String(key.value) === name);
    const pair = map.items[index];
    if (!Object.hasOwn(after, name)) {
      if (!pair) continue;
      const inside = commentsIn(pair.value);
      // A section's heading stays for its comments, which would otherwise read as another section's.
      if (inside && map === document.contents && !map.flow && isMap(pair.value))
        pair.value = Object.assign(new Scalar(null), { source: '', commentBefore: inside });
      else {
        map.items.splice(index, 1);
        leave(joined(commentsIn(pair.key), inside), map.items[index]?.key, map);
      }
    } else if (pair) pair.value = edited(document, pair.value, before[name], after[name]);
    else map.add(document.createPair(name, nodeFor(document, after[name])));
  }
}

/** An entry keeps its comments while it has the same address or id, or else the same place and name or type. */
function editList(document: Document, list: YAMLSeq, before: unknown[], after: unknown[]): void {
  const identity = (entry: unknown): unknown =>
    isSection(entry) ? String([entry.url, entry.to, entry.platform, entry.id]) : entry;
  const kind = (entry: unknown): unknown => (isSection(entry) ? (entry.name ?? entry.type) : entry);
  const unclaimed = new Set(before.keys());
  const claim = (matches: (index: number) => boolean): number | undefined => {
    const found = [...unclaimed].find(matches);
    if (found !== undefined) unclaimed.delete(found);
    return found;
  };
  const origins = after
    .map((entry) => claim((index) => identity(before[index]) === identity(entry)))
    .map((origin, place) => origin ?? claim((index) => index === place && kind(before[index]) === kind(after[place])));
  for (const gone of [...unclaimed].reverse()) {
    const following = list.items.find((_, index) => index > gone && !unclaimed.has(index));
    leave(apartFrom(list.items[gone]), following, list);
  }
  list.items = origins.map((origin, place) =>
    origin === undefined
      ? nodeFor(document, after[place])
      : edited(document, list.items[origin], before[origin], after[place]),
  );
}

function edited(document: Document, node: unknown, before: unknown, after: unknown): unknown {
  if (isDeepStrictEqual(before, after)) return node;
  if (isCollection(node) && node.items.length === 0) node.flow = false;
  if (isMap(node) && isSection(after)) editMap(document, node, isSection(before) ? before : {}, after);
  else if (isSeq(node) && Array.isArray(before) && Array.isArray(after)) editList(document, node, before, after);
  else {
    const fresh = nodeFor(document, after);
    if (!isNode(node)) return fresh;
    const { comment, commentBefore, spaceBefore } = node;
    const isBlock = isCollection(fresh) && !fresh.flow;
    return Object.assign(
      fresh,
      isBlock ? { commentBefore: joined(commentBefore, comment) } : { comment, commentBefore, spaceBefore },
    );
  }
  return node;
}

/**
 * The printer evens out spaces, so a line that differs only in those is put back as it was written.
 * A comment's indent says whose it is, so that holds only while it follows the same key.
 */
function respaced(printed: string, source: string, spaces: RegExp): string {
  const linesOf = (text: string): { line: string; bare: string }[] => {
    let lastKey = '';
    return text.split('\n').map((line) => {
      const isComment = /^\s*#/.test(line);
      if (!isComment) lastKey = /[^\s:]+(?=:)/.exec(line)?.[0] ?? lastKey;
      return { line, bare: (isComment ? lastKey : '') + line.replace(spaces, '') };
    });
  };
  const originals = groupBy(linesOf(source), ({ bare }) => bare);
  return linesOf(printed)
    .map(({ line, bare }) => line && (originals.get(bare)?.shift()?.line ?? line))
    .join('\n');
}

function reads(source: string, wanted: SettingsFile): boolean {
  try {
    return isDeepStrictEqual(parseSettings(source, ''), wanted);
  } catch (error) {
    if (error instanceof SettingsError) return false;
    throw error;
  }
}

/** Null if the result would not read back as `after`, as when an anchor ties one value to another. */
export function editSource(written: string, before: SettingsFile, after: SettingsFile): string | null {
  const source = tidied(written);
  const document: Document = parseDocument(source);
  assignComments(document, source);
  document.contents = edited(document, document.contents, before, after) as Node;
  let printed: string;
  try {
    printed = document.toString({
      lineWidth: 0,
      indent: /^\w+:.*\n(?:\s*#.*\n)*( +)\w/m.exec(source)?.[1]?.length ?? 2,
      indentSeq: !/^( *)\w+:.*\n(?:\s*#.*\n)*\1- /m.test(source),
    });
  } catch {
    // An alias has lost its anchor.
    return null;
  }
  const result = [...SPACES.map((spaces) => respaced(printed, source, spaces)), printed].find((text) =>
    reads(text, after),
  );
  return result?.replaceAll('\n', written.includes('\r\n') ? '\r\n' : '\n') ?? null;
}
