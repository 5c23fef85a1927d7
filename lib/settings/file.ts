import { readTextFile } from '@/lib/util/files';
import { messageOf } from '@/lib/util/format';
import { UsageError } from '@/lib/util/usage-error';
import { isMap, isNode, isScalar, LineCounter, parseDocument, visit, type Document } from 'yaml';
import { KEYS } from './keys';
import { TWO_READINGS } from './numbers';
import type { SettingsFile } from './schema';
import { looksLikeKey, validate } from './validate';

const KNOWN_NAMES = new Set([...KEYS.keys()].flatMap((key) => key.split('.')));

export class SettingsError extends UsageError {
  constructor(
    file: string,
    readonly line: number,
    readonly reason: string,
  ) {
    super(`${file}, line ${line}: ${reason}`);
  }
}

/** Where the key at this path, or its nearest parent, begins. */
function offsetOf(document: Document, path: PropertyKey[]): number {
  if (path.length === 0) return 0;
  const parent = document.getIn(path.slice(0, -1), true);
  const pair = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))
    : undefined;
  const node = pair?.key ?? document.getIn(path, true);
  return isNode(node) && node.range ? node.range[0] : offsetOf(document, path.slice(0, -1));
}

/** The parser takes a lone CR for part of a comment, and a pasted no-break space for part of a key. */
export const tidied = (source: string): string => source.replace(/\r\n?/g, '\n').replaceAll('\u00A0', ' ');

export function parseSettings(written: string, file: string): SettingsFile {
  const source = tidied(written);
  const lineCounter = new LineCounter();
  const fault = (offset: number, reason: string): SettingsError =>
    new SettingsError(file, lineCounter.linePos(offset).line, reason);
  const document = parseDocument(source, { lineCounter, prettyErrors: false, logLevel: 'error' });
  const [syntaxError] = document.errors;
  if (syntaxError?.code === 'DUPLICATE_KEY') {
    const [key = ''] = source.slice(syntaxError.pos[0]).split(':');
    throw fault(syntaxError.pos[0], `${looksLikeKey(key) ? `"${key}"` : 'this key'} is given twice. Merge the two.`);
  }
  // After a colon the parser quotes the file, and that could be a secret.
  if (syntaxError) throw fault(syntaxError.pos[0], `${syntaxError.message.replace(/(?<=\w): .*/s, '')}.`);

  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) throw fault(alias.range?.[0] ?? 0, 'a value that starts with * must be in quotes.');
    },
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isScalar(value)) return undefined;
      // YAML would settle on one reading in silence.
      if (TWO_READINGS.test(value.source ?? '')) value.value = value.source;
      // A known key with nothing after it, as when its contents are commented out, is as good as absent.
      return value.value === null && value.source !== undefined && KNOWN_NAMES.has(String(key.value))
        ? visit.REMOVE
        : undefined;
    },
  });
  const result = validate(document.toJS() ?? {});
  if ('settings' in result) return result.settings;
  const { path = [], strayKey, sentence = '' } = result.faults[0] ?? {};
  throw fault(offsetOf(document, strayKey ? [...path, strayKey] : path), sentence);
}

export function readSettingsFile(file: string): SettingsFile {
  let source: string;
  try {
    source = readTextFile(file);
  } catch (error) {
    throw new UsageError(`The settings file cannot be read: ${messageOf(error)}.`);
  }
  return parseSettings(source, file);
}
