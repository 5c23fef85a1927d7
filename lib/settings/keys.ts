import * as z from 'zod';
import { settingsSchema } from './schema';
import type { About } from './values';

interface Node extends Partial<About> {
  properties?: Record<string, Node>;
  items?: Node;
  additionalProperties?: Node;
}

const ROOT = z.toJSONSchema(settingsSchema, { unrepresentable: 'any' }) as Node;

const entryOf = (node: Node | undefined): Node | undefined => node?.items || node?.additionalProperties || undefined;

/** The keys that are valid at a path in the file. */
export function keysAt(path: PropertyKey[]): string[] {
  const node = path.reduce<Node | undefined>((at, key) => at?.properties?.[String(key)] ?? entryOf(at), ROOT);
  return Object.keys(node?.properties ?? {});
}

function leavesOf(node: Node, path: string[]): [string, About][] {
  if (node.properties) return Object.entries(node.properties).flatMap(([key, own]) => leavesOf(own, [...path, key]));
  const entry = entryOf(node);
  if (entry?.properties) return leavesOf(entry, [...path, '*']);
  const { description = '', default: usual = null, unit = null, unset, flag } = node;
  return [[path.join('.'), { description, default: usual, unit, unset, flag }]];
}

/** Every key that holds a value, dotted. `*` stands for a name or a place in a list. */
export const KEYS = new Map(leavesOf(ROOT, []));
