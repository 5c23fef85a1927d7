// Values that are secret because of what they are called.

export const MASK = '[redacted]';

const PLAIN_KEYS =
  'primary|foreign|sort|partition|cache|public|idempotency|object|s3|row|group|unique|issue|project|translation|hot|dedupe?';
const SECRET_NAMES = [
  'api[_ -]?key|secret[_ -]?key(?:_base)?|secret|token|credentials?',
  '(?:access|private|signing|encryption|master|account|licen[cs]e|client|app|auth|service)[_-]?key',
  `key(?<=[a-z\\d][_-]key)(?<!(?:${PLAIN_KEYS})[_-]key)`,
  String.raw`passw(?:or)?d|passphrase|(?:_|\.|db|smtp)pass|\bpass(?==)|_pwd?|pwd(?!=/)`,
  String.raw`_auth|auth(?<=["']auth)(?=\\*["'])`,
].join('|');

/** In quotes, in quotes that JSON has escaped, or in quotes that a cut left open. */
const QUOTED = String.raw`"(?:\\.|[^"\\]){0,4000}"|'[^']{0,4000}'|(?<escape>\\{1,7})".{0,4000}?(?<!\\)\k<escape>"|\\{0,7}["'].*`;
/** Punctuation is part of a password unless the next field, or nothing, follows it. */
const BARE = String.raw`(?:[^\s,;&}]|[,;&}](?![\w-]{1,30}=|["'\\}\s]|$)){1,4000}`;

const ASSIGNED = new RegExp(
  String.raw`((?:${SECRET_NAMES})(?: provided)?(?:\\{0,7}["'])?\]?\s{0,3}(?:=>|:=|:(?!:)|=(?!=))\s{0,3})(${QUOTED}|${BARE})`,
  'gi',
);
const ARGUMENT = new RegExp(
  String.raw`((?:(?<!\S)--?|\bconfig(?:ure)? set )[\w./:-]{0,60}?(?:${SECRET_NAMES}|(?<=--)pass)[ \t]{1,3})(?!-)(${QUOTED}|\S+)`,
  'gi',
);
const JSON_KEY = new RegExp(`(?:${SECRET_NAMES}|authorization|cookie|^(?:key|auth|pass))$`, 'i');

export const isSecretName = (name: string): boolean => JSON_KEY.test(name);

/** A switch, a variable or a placeholder stands where a secret would, and is none. */
const STAND_IN = /^(?:true|false|null|None|\$\{?[A-Z_]{2,40}\}?|<[a-z_-]{1,30}>)[.?!)]?$/;
const WORD = /^\(?(?:\p{L}[\p{Ll}’'-]{0,14}|\p{Lu}{1,5}|\p{Lu}{1,2}\p{Ll}{1,4}\d?|\d{1,4})[.,:?!)]{0,3}$/u;
const ABOUT_A_FLAG =
  /^(?:flags?|options?|arg(?:ument)?s?|param(?:eter)?s?|switch|support|prompt|handling|optional|required|value|is|was|and|or|to|in|on|for|from|with|when|as|should|must|does)[.,:?!)]?$/i;

/** A key is never an ordinary word, but a password can be any. */
const isPassword = (label: string): boolean => /pass|pw/i.test(label);

/** "Which token: JWT or opaque?" is a sentence. */
const isSentence = (label: string, value: string): boolean =>
  /[a-z]:\s+$/.test(label) && !isPassword(label) && WORD.test(value);

/** So is "Add --token flag to the CLI". */
const isAboutFlag = (label: string, value: string): boolean => (isPassword(label) ? ABOUT_A_FLAG : WORD).test(value);

export function maskNamed(text: string): string {
  const unless =
    (isProse: (label: string, value: string) => boolean) =>
    (whole: string, label: string, value: string): string =>
      STAND_IN.test(value) || isProse(label, value) ? whole : label + MASK;
  return text.replace(ARGUMENT, unless(isAboutFlag)).replace(ASSIGNED, unless(isSentence));
}
