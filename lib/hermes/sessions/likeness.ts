// Texts are remembered only as digests, so that none can leave the server.
import { hash } from 'node:crypto';

const NUMBER_OR_ID = /\b(?=[a-f]{0,63}\d)[\da-f]{7,64}(?:-[\da-f]{4,12}){0,4}\b|\d+/g;
/** The first lookahead only lets the search skip ahead. */
const CLOCK_OR_DURATION =
  /(?=[\d.])(?:(?<![\d.])(?:\d{4}-\d\d-\d\d[T ]\d\d:\d\d[\d:.,]*|\d\d?:\d\d:\d\d[\d.,]*|(?:\d+m ?)?\d+(?:\.\d+)? ?(?:ms|s|secs?|seconds)\b)|(?<="(?:duration|elapsed)\w{0,12}": ?)[\d.]+)/g;

export const digest = (...parts: string[]): string => hash('sha1', parts.join('\0'), 'base64').slice(0, 12);

export const withoutNumbers = (text: string): string => text.replace(NUMBER_OR_ID, '#');

export const withoutTimes = (text: string): string => text.replace(CLOCK_OR_DURATION, '#');
