import { isSecretName, MASK, maskNamed } from './redact-named';
import { maskShapes } from './redact-shapes';
import { maskVendorKeys } from './redact-vendors';

export { MASK };

/** Raise this with any change to what is masked, secretlint's rules included, so that stored text is done again. */
export const MASKING_RULES = 3;

/** Every pattern takes time in proportion to its text, so this bounds the whole. */
const MAX_LENGTH = 64 * 1024;

/** Nothing can be masked in a text that lacks all of these, and most titles do. */
const MAY_HOLD_SECRET =
  /[=_\\\u001b]|:\/\/|\s-|^-|[\w+]{16}|[\w+-]{32}|key|token|secret|credential|creds|(?:log|sign)[ -]?in|identified|pass|pwd|\bpw\b|auth["'o]|bearer|basic|eyJ|AIza|ya29|hook|hc-ping|(?:sk|gh.|glpat|xox.|nvapi|pplx|whsec|[pr]k|xai|hf|lw)-/i;

/** As a terminal gets them, and as JSON or a shell spells them. */
const COLOUR_CODE = /(?:\u001b|\\{1,4}(?:u001[bB]|x1[bB]|033|e))\[[\d;]{0,40}[mK]/g;

const COMMIT_ID_LENGTH = 40;
/** Where Google's addresses name a document or a folder. */
const BEFORE_DOCUMENT_ID = /\/\/(?:docs|drive)\.google\.com\/(?:[a-z\d]{1,15}\/){1,3}(?:d|d\/e|folders)\/$/;
const LONG_WORD = /(\b(?:commit|sha256)[ :]{1,3})?([\w+=-]{32,})/gi;

/** A word, a few in camel case, or a short id. A random key changes between digits and cases every other character. */
function isReadable(part: string): boolean {
  const pieces = part.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;
  if (/^(?:[\da-f]*|[\dA-F]*)$/.test(part)) return part.length <= 12 || part.length === COMMIT_ID_LENGTH;
  return pieces <= 3 ? part.length <= 24 : part.length / pieces >= 4;
}

function looksRandom(word: string): boolean {
  const parts = word.split(/[-_=+]/);
  return /\d/.test(word) && /[a-z]/i.test(word) && !parts.every(isReadable);
}

function maskRandomWords(text: string): string {
  return text.replace(LONG_WORD, (whole, label: string = '', word: string, at: number) => {
    const isId = label ? /^[\da-f]+$/.test(word) : BEFORE_DOCUMENT_ID.test(text.slice(Math.max(0, at - 80), at));
    return isId || !looksRandom(word) ? whole : label + MASK;
  });
}

/** Masks anything shaped like a key or password, and spares commit and document ids, branch names and prose. */
export function redact(text: string): string {
  if (text.length > MAX_LENGTH) return redact(text.slice(0, MAX_LENGTH)) + MASK;
  if (!MAY_HOLD_SECRET.test(text)) return text;
  const plain = text.replace(COLOUR_CODE, '');
  const masked = maskRandomWords(maskVendorKeys(maskNamed(maskShapes(plain))));
  return masked === plain ? text : masked;
}

/** JSON text with every secret-looking key and value, and every value under a key such as "token", masked. */
export function redactJson(value: unknown, indent: number = 2): string {
  const mask = (key: string, item: unknown): unknown => {
    if (isSecretName(key) && item !== null && typeof item !== 'boolean') return MASK;
    if (typeof item !== 'object' || item === null || Array.isArray(item))
      return typeof item === 'string' ? redact(item) : item;
    return Object.fromEntries(
      Object.entries(item).map(([name, inner]) => [redact(name), isSecretName(name) ? mask(name, inner) : inner]),
    );
  };
  return JSON.stringify(value, mask, indent);
}
