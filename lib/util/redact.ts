const MASK = '[redacted]';
const SECRET_WORDS = 'api[_ -]?key|access[_-]?key|private[_-]?key|secret|token|passw(?:or)?d|passphrase|credentials?';
const SECRET_KEY = new RegExp(`(?:${SECRET_WORDS}|authorization|cookie|(?:^|[_-])key)$`, 'i');

/** Nothing can be masked in a text that lacks all of these, and most titles do. */
const MAY_HOLD_SECRET = /[:=_-]|[\w+]{16}|Bearer|Basic|BEGIN|eyJ/;

const SHAPES: [pattern: RegExp, replacement: string][] = [
  [/-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g, MASK],
  [/(:\/\/)[^\s/@]{1,300}@/g, `$1${MASK}@`],
  [/\b(Bearer|Basic)\s+(?=[A-Za-z]*[\d._~+/=-])[\w.~+/=-]{6,}/g, `$1 ${MASK}`],
  [/(?<![A-Za-z\d])(?:sk|gsk|ghp|gho|ghs|ghu|glpat|github_pat|xox[a-z]|nvapi|pplx)[-_][\w*.-]{6,}/g, MASK],
  // These prefixes also start ordinary names, such as the branch hf-download-fix.
  [/\b(?:pk|rk|xai|hf|lw)[-_](?=[\w-]*?[A-Za-z\d*]{14})[\w*.-]+/g, MASK],
  [/\b(?:AKIA|ASIA|AIza|eyJ)[\w.-]{12,}/g, MASK],
  [new RegExp(`((?<!\\S)--?[\\w-]{0,30}(?:${SECRET_WORDS})\\s{1,3})(?!-)(?:"[^"]*"|'[^']*'|\\S+)`, 'gi'), `$1${MASK}`],
  [/((?<!\S)(?:-u|--user)\s{1,3}["']?[^\s:]{1,100}:)[^\s"']+/g, `$1${MASK}`],
  [/(Authorization:\s{0,3}(?:\w+\s)?)(?!\[|Bearer|Basic)[\w.~+/=-]{8,}/gi, `$1${MASK}`],
  [/([?&](?:key|sig|signature|code|auth)=)[^\s&"']+/gi, `$1${MASK}`],
  [/\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi, MASK],
];

const COMMIT_ID_LENGTH = 40;
const LABELLED = new RegExp(
  `((?:${SECRET_WORDS})(?: provided)?["']?\\s{0,3}[:=]\\s{0,3})("[^"]*"|'[^']*'|[^\\s,;&}]+)`,
  'gi',
);
const LONG_WORD = /(\b(?:commit|sha256)[ :]+)?([\w+=-]{32,})/gi;

/** "Which token: JWT or opaque?" is a sentence. A password, though, can be any word. */
function isProse(label: string, value: string): boolean {
  return (
    /[a-z]:\s+$/i.test(label) &&
    !/pass/i.test(label) &&
    /^\(?(?:[\p{L}’'-]{1,15}|\p{L}{1,5}\d|\d{1,4})[.?!)]*$/u.test(value)
  );
}

/** A word, a few in camel case, or a short id. A random key changes between digits and cases every other character. */
function isReadable(part: string): boolean {
  const pieces = part.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;
  if (/^[\da-f]*$/.test(part)) return part.length <= 12 || part.length === COMMIT_ID_LENGTH;
  return pieces <= 3 ? part.length <= 24 : part.length / pieces >= 4;
}

function looksRandom(word: string): boolean {
  const parts = word.split(/[-_=+]/);
  return /\d/.test(word) && /[a-z]/i.test(word) && !parts.every(isReadable);
}

/** Masks anything shaped like a key or password, and spares commit ids, branch names and prose. */
export function redact(text: string): string {
  if (!MAY_HOLD_SECRET.test(text)) return text;
  return SHAPES.reduce((masked, [pattern, replacement]) => masked.replace(pattern, replacement), text)
    .replace(LABELLED, (whole, label: string, value: string) => (isProse(label, value) ? whole : label + MASK))
    .replace(LONG_WORD, (whole, label: string = '', word: string) =>
      (label && /^[\da-f]+$/.test(word)) || !looksRandom(word) ? whole : label + MASK,
    );
}

/** JSON text with every secret-looking key and value, and every value under a key such as "token", masked. */
export function redactJson(value: unknown, indent: number = 2): string {
  const mask = (key: string, item: unknown): unknown => {
    if (SECRET_KEY.test(key) && item !== null && typeof item !== 'boolean') return MASK;
    if (typeof item !== 'object' || item === null || Array.isArray(item))
      return typeof item === 'string' ? redact(item) : item;
    return Object.fromEntries(
      Object.entries(item).map(([name, inner]) => [redact(name), SECRET_KEY.test(name) ? mask(name, inner) : inner]),
    );
  };
  return JSON.stringify(value, mask, indent);
}
