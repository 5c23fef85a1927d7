// Texts are remembered only as digests, so that none can leave the server.
import { createHash } from 'node:crypto';

const NUMBER_OR_ID = /\b(?=[a-f]{0,63}\d)[\da-f]{7,64}(?:-[\da-f]{4,12}){0,4}\b|\d+/g;
const CLOCK_OR_DURATION =
  /(?<![\d.])(?:\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,]*|\d\d?:\d\d:\d\d[\d.,]*|(?:\d+m ?)?\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds)\b)|(?<="(?:duration|elapsed)\w{0,12}": ?)[\d.]+/g;

export function digest(...parts: string[]): string {
  const hash = createHash('sha1');
  for (const part of parts) hash.update(part).update('\0');
  return hash.digest().toString('base64', 0, 9);
}

export const withoutNumbers = (text: string): string => text.replace(NUMBER_OR_ID, '#');

export const withoutTimes = (text: string): string => text.replace(CLOCK_OR_DURATION, '#');
