// Which comment belongs to what, where the parser's choice is not a reader's.
import { isCollection, isMap, isNode, isPair, isScalar, visit, type Document } from 'yaml';

type Comment = string | null | undefined;

export const joined = (...comments: Comment[]): string | undefined => comments.filter(Boolean).join('\n') || undefined;

/** The parser gives all that follows `key:` to the value. The same line is the key's, and the rest the first item's. */
export function assignComments(document: Document, source: string): void {
  visit(document, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isNode(value)) return;
      const isEmpty = isScalar(value) && value.value === null && value.source === '';
      const first = isCollection(value) && !value.flow ? value.items[0] : undefined;
      const heir = isEmpty ? value : isPair(first) ? first.key : first;
      const slot = isEmpty ? 'comment' : 'commentBefore';
      const lines = value[slot]?.split('\n');
      if (!lines || !isNode(heir)) return;
      const isBesideKey = /^[ \t]*:[^\n]*#/.test(source.slice(key.range?.[1]));
      if (isBesideKey && isEmpty && lines.length === 1) return;
      if (isBesideKey) key.comment = lines.shift();
      value[slot] = undefined;
      heir.commentBefore = joined(lines.join('\n'), heir.commentBefore);
    },
  });
}

/** What a blank line parts from a list's entry is not about that entry. */
export const apartFrom = (entry: unknown): Comment =>
  isNode(entry) ? /^.*\n(?=\n|$)/s.exec(entry.commentBefore ?? '')?.[0] : undefined;

/** The comments in a value that outlive it: all but those of a list's entries. */
export function commentsIn(value: unknown): Comment {
  if (!isNode(value)) return undefined;
  const inner = isMap(value)
    ? value.items.flatMap((pair) => [commentsIn(pair.key), commentsIn(pair.value)])
    : isCollection(value)
      ? value.items.map(apartFrom)
      : [];
  return joined(value.commentBefore, ...inner, value.comment);
}
