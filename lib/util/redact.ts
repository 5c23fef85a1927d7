const MASK = '[redacted]';
const SECRET_WORDS = 'api[_ -]?key|access[_-]?key|private[_-]?key|secret|token|passw(?:or)?d|passphrase|credentials?';
const SECRET_KEY = new RegExp(`(?:${SECRET_WORDS}|authorization|cookie|(?:^|[_-])key)$`, 'i');

const RULES: [pattern: RegExp, replacement: string][] = [
  [/-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|$)/g, MASK],
  [/(:\/\/)[^\s/@]{1,300}@/g, `$1${MASK}@`],
  [/\b(Bearer|Basic)\s+(?=[A-Za-z]*[\d._~+/=-])[\w.~+/=-]{6,}/g, `$1 ${MASK}`],
  [/\b(?:sk|pk|rk|gsk|xai|hf|lw|ghp|gho|ghs|ghu|glpat|github_pat|xox[a-z]|nvapi|pplx)[-_][\w*.-]{6,}/g, MASK],
  [/\b(?:AKIA|ASIA|AIza|eyJ)[\w.-]{12,}/g, MASK],
  [/([?&](?:key|sig|signature|code|auth)=)[^\s&"']+/gi, `$1${MASK}`],
  [
    new RegExp(`((?:${SECRET_WORDS})(?: provided)?["']?\\s{0,3}[:=]\\s{0,3})(?:"[^"]*"|'[^']*'|[^\\s,;&}]+)`, 'gi'),
    `$1${MASK}`,
  ],
];
const LONG_WORD = /[\w+=-]{32,}/g;

/** Masks anything shaped like a key or password. It prefers hiding a harmless hash to showing a key. */
export function redact(text: string): string {
  return RULES.reduce((masked, [pattern, replacement]) => masked.replace(pattern, replacement), text).replace(
    LONG_WORD,
    (word) => (/\d/.test(word) && /[a-z]/i.test(word) ? MASK : word),
  );
}

/** JSON text with every secret-looking value, and every value under a secret-looking key, masked. */
export function redactJson(value: unknown): string {
  const mask = (key: string, item: unknown): unknown => {
    if (SECRET_KEY.test(key) && item !== null && typeof item !== 'boolean') return MASK;
    return typeof item === 'string' ? redact(item) : item;
  };
  return JSON.stringify(value, mask, 2);
}
