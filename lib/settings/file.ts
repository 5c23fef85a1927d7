import { readTextFile } from '@/lib/util/files';
import { messageOf } from '@/lib/util/format';
import { closest } from 'fastest-levenshtein';
import { isMap, isNode, isScalar, LineCounter, parseDocument, visit, type Document } from 'yaml';
import type { z } from 'zod';
import { keysAt, settingsSchema, type SettingsFile } from './schema';
import { UsageError } from '@/lib/util/usage-error';

/** Fifteen in English, and fifteen thousand in much of Europe. */
const AMBIGUOUS_NUMBER = /^[1-9]\d{0,2}\.\d{3}$/;
const LARGE_AMOUNT_KEY = /^(?:.*usd|.*tokens|.*_seconds)$/;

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

function explain(document: Document, issue: z.core.$ZodIssue): { path: PropertyKey[]; message: string } {
  if (issue.code !== 'unrecognized_keys') {
    const isMissing = issue.path.length > 0 && !document.hasIn(issue.path);
    return {
      path: issue.path,
      message: `${issue.path.join('.') || 'the file'} ${isMissing ? 'is missing' : issue.message}.`,
    };
  }
  const [key = ''] = issue.keys;
  const path = [...issue.path, key];
  return {
    path,
    message: `unknown key "${path.join('.')}". Did you mean "${closest(key.toLowerCase(), keysAt(issue.path))}"?`,
  };
}

export function readSettingsFile(file: string): SettingsFile {
  let source: string;
  try {
    // The parser takes a lone CR for part of a comment, and a pasted no-break space for part of a key.
    source = readTextFile(file).replace(/\r\n?/g, '\n').replaceAll('\u00A0', ' ');
  } catch (error) {
    throw new UsageError(`The settings file cannot be read: ${messageOf(error)}.`);
  }
  const lineCounter = new LineCounter();
  const fault = (offset: number, message: string): UsageError =>
    new UsageError(`${file}, line ${lineCounter.linePos(offset).line}: ${message}`);
  const document = parseDocument(source, { lineCounter, prettyErrors: false });
  const [syntaxError] = document.errors;
  if (syntaxError?.code === 'DUPLICATE_KEY')
    throw fault(
      syntaxError.pos[0],
      `"${source.slice(syntaxError.pos[0]).split(':')[0]}" is given twice. Merge the two.`,
    );
  if (syntaxError) throw fault(syntaxError.pos[0], `${syntaxError.message}.`);

  visit(document, {
    Alias(_, alias) {
      if (!alias.resolve(document)) throw fault(alias.range?.[0] ?? 0, 'a value that starts with * must be in quotes.');
    },
    Pair(_, { key, value }) {
      if (!isScalar(key) || !isScalar(value)) return undefined;
      if (LARGE_AMOUNT_KEY.test(String(key.value)) && AMBIGUOUS_NUMBER.test(value.source ?? '')) {
        throw fault(
          key.range?.[0] ?? 0,
          `${key.value}: ${value.source} is ambiguous. Write it with no thousands separator.`,
        );
      }
      // A known key with nothing after it, as when its contents are commented out, is as good as absent.
      return value.value === null && value.source !== undefined && isKnownKey(String(key.value))
        ? visit.REMOVE
        : undefined;
    },
  });
  const result = settingsSchema.safeParse(document.toJS() ?? {});
  if (result.success) return result.data;
  // A misspelt key also shows up as a missing one, and the spelling is the cause.
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === 'unrecognized_keys') ?? issues[0];
  const { path, message } = issue ? explain(document, issue) : { path: [], message: result.error.message };
  throw fault(offsetOf(document, path), message);
}

function isKnownKey(key: string): boolean {
  return [[], ['budget'], ['alerts'], ['thresholds'], ['guardrails'], ['dispatcher']].some((path) =>
    keysAt(path).includes(key),
  );
}
