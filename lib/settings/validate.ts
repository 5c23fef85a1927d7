import type { FieldError } from '@/lib/contract/errors';
import { closest, distance } from 'fastest-levenshtein';
import type { z } from 'zod';
import { keysAt } from './keys';
import { settingsSchema, type SettingsFile } from './schema';

const LONGEST_TYPO = 2;

export interface Fault extends FieldError {
  /** Whole, with the key's name. It never quotes a value, which could be a secret. */
  sentence: string;
  /** The unknown key that it is about, which is only for finding its line. */
  strayKey?: string;
}

export const faultAt = (path: Fault['path'], message: string): Fault => ({
  path,
  message,
  sentence: `${path.join('.') || 'the file'} ${message}.`,
});

export const looksLikeKey = (text: string): boolean => /^[a-z_.-]{1,40}$/i.test(text);

function unknownKey(parent: Fault['path'], key: string): Fault {
  if (/^\d+(?:\.\d+)?$/.test(key)) return faultAt(parent, 'has a number that a comma splits in two: put it in quotes');
  const nearest = closest(key.toLowerCase(), keysAt(parent));
  // With a colon missing, a token or an address is read as a key.
  const isSafe = parent[0] === 'alerts' ? distance(key.toLowerCase(), nearest) <= LONGEST_TYPO : looksLikeKey(key);
  if (!isSafe)
    return { ...faultAt(parent, `has an unknown key. It takes ${keysAt(parent).join(', ')}`), strayKey: key };
  const path = [...parent, key];
  return {
    path,
    message: `is not a setting; the nearest is ${nearest}`,
    sentence: `unknown key "${path.join('.')}". Did you mean "${nearest}"?`,
  };
}

function faultsIn(issue: z.core.$ZodIssue, given: unknown): Fault[] {
  const path = issue.path as Fault['path'];
  if (issue.code === 'unrecognized_keys') return issue.keys.map((key) => unknownKey(path, key));
  const value = path.reduce((at, key) => (at as Record<string, unknown> | null | undefined)?.[key], given);
  const isMissing = value === undefined && typeof path.at(-1) === 'string';
  return [faultAt(path, isMissing ? 'is missing' : issue.message)];
}

/** The one check of both the file and the form. */
export function validate(given: unknown): { settings: SettingsFile } | { faults: Fault[] } {
  const result = settingsSchema.safeParse(given);
  if (result.success) return { settings: result.data };
  // A misspelt key also shows up as a missing one, and the spelling is the cause.
  const rank = ({ code }: z.core.$ZodIssue): number => Number(code !== 'unrecognized_keys');
  const issues = result.error.issues.toSorted((a, b) => rank(a) - rank(b));
  return { faults: issues.flatMap((issue) => faultsIn(issue, given)) };
}
