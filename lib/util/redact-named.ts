// Values that are secret because of what they are called.

export const MASK = '[redacted]';

const PLAIN_KEYS =
  'primary|foreign|sort|partition|cache|public|idempotency|object|s3|row|group|unique|issue|project|translation|hot|dedupe?';
const SECRET_NAMES = [
  'api[_ -]?key|secret[_ -]?key(?:_base)?|secret|token|credentials?',
  '(?:access|private|signing|encryption|master|account|licen[cs]e|client|app|auth|service)[_-]?key',
  `key(?<=[a-z\\d][_-]key)(?<!(?:${PLAIN_KEYS})[_-]key)`,
  String.raw`passw(?:or)?d|passphrase|(?:_|\.|db|smtp)pass|\bp(?:ass|w)(?==)|_pwd?|pwd(?!=/)`,
  String.raw`_auth|auth(?<=["']auth)(?=\\*["'])`,
].join('|');

/** In quotes, in quotes that JSON has escaped, or in quotes that a cut left open. */
const QUOTED = String.raw`"(?:\\.|[^"\\]){0,4000}"|'[^']{0,4000}'|(?<escape>\\{1,7})".{0,4000}?(?<!\\)\k<escape>"|\\{0,7}["'].*`;
/** Punctuation is part of a password unless the next field, or nothing, follows it. */
const BARE = String.raw`(?:[^\s,;&}]|[,;&}](?![\w-]{1,30}=|["'\\}\s]|$)){1,4000}`;

/** Quotes, a bracket or Markdown's emphasis may close around the name, before its colon or after it. */
const ASSIGNS = String.raw`(?:\\{0,7}["']|[*\x60]{1,3})?\]?\s{0,3}(?:=>|:=|:(?!:)|=(?!=))(?:[*_]{1,3}(?=\s))?\s{0,3}`;
/** YAML's block: every line that is indented as far as the first. */
const BLOCK = String.raw`[|>][+-]?(?: *\r?\n(?<indent>[ \t]{1,40})\S.*(?:\r?\n\k<indent>.*){0,200}|\s{1,40}\S+)`;

const ASSIGNED = new RegExp(`((?:${SECRET_NAMES})(?: provided)?${ASSIGNS})(${BLOCK}|${QUOTED}|${BARE})`, 'gi');
/** Syntax that gives a name its value with no sign between them. Whatever stands there is the secret. */
const DECLARATIONS = [
  String.raw`\bname["']?: {0,3}["']?[\w.-]{0,60}(?:${SECRET_NAMES})["']?,?\s{1,40}["']?value["']?: {0,3}`,
  String.raw`\(["'][\w.-]{0,60}(?:${SECRET_NAMES})["'], {0,3}(?=["'])`,
  String.raw`\b(?:(?:with|encrypted|login|(?:user|role) \S{1,60}) password|identified (?:with \w{1,40} )?by) {1,3}(?=["'])`,
  String.raw`\bmachine \S{1,100}\s{1,9}login \S{1,100}\s{1,9}password {1,3}`,
  String.raw`\bauth ?= ?\w{0,20}\(["'][^"'\n]{0,100}["'], {0,3}(?=["'])`,
  String.raw`\bsecret set [^\n|;&]{1,200}? (?:--body|-b)[ =]`,
  String.raw`--from-literal(?<=\bsecret [^\n|;&]{1,300})[= ]["']?[\w.-]{1,60}=`,
  String.raw`-pass(?:in|out|word)? pass:`,
];
const DECLARED = new RegExp(String.raw`(${DECLARATIONS.join('|')})(${QUOTED}|\S+)`, 'gi');
const ELEMENT = new RegExp(
  String.raw`(<[\w:.-]{0,60}(?:${SECRET_NAMES})(?: [^<>]{0,100})?>)([^<]{1,4000})(?=</)`,
  'gi',
);
const MARKUP = String.raw`[ \t*|:,"'\x60()→]`;
/** A word with a digit, which a name precedes with only markup or up to three words between. */
const NEARBY = new RegExp(
  String.raw`(?<=${MARKUP})(?=[^\s|"'\x60*(]{0,60}\d)(?<=(?:${SECRET_NAMES})(?:${MARKUP}{1,12}[\p{L}-]{1,15}){0,3}${MARKUP}{1,40})[^\s|"'\x60]{6,200}`,
  'giu',
);
const ACCOUNT = String.raw`(?:admin\w{0,8}|root|test\w{0,8}|demo|guest|user\d{0,3}|[\w.+-]{1,60}@[\w.-]{1,60})`;
/** A user and then a password. After "login", anything may be paired, so the user must look like an account. */
const PAIRED = new RegExp(
  String.raw`(\b(?:(?:cred(?:ential)?s|user(?:name)? ?/ ?pass(?:word)?)(?: is| are|:) {1,3}[\w.@+-]{1,60}|(?:log|sign)[ -]?in(?: is| as| with|:) {1,3}${ACCOUNT})(?: ?/ ?|:))(\S{6,200})`,
  'gi',
);
const SHORTHAND = /(\b(?:pw|passcode)(?: is|:) {1,3})(\S{6,200})/gi;
const ARGUMENT = new RegExp(
  String.raw`((?:(?<!\S)--?|\bconfig(?:ure)? set |\b(?:set)?env (?=\w{1,60}_))[\w./:-]{0,60}?(?:${SECRET_NAMES}|(?<=--)pass)[ \t]{1,3})(?!-)(${QUOTED}|\S+)`,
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

/** A word that goes on into a clause. One that is followed by "for staging" is a value with a remark. */
const CLAUSE =
  /^ (?!(?:for|on|in|at|to|and|or|with|then|but|if) )(?:[\p{L}’'-]{1,20} ){0,5}(?:is|are|was|not|the|an?|to|for|on|in|after|when|should|must|fails?|broken)\b/u;

/** "Which token: JWT or opaque?" is a sentence, and so is "Password: reset flow is broken". */
const isSentence = (label: string, value: string, rest: string): boolean =>
  /[a-z]\**:\**\s+$/.test(label) && WORD.test(value) && (!isPassword(label) || CLAUSE.test(rest));

/** So is "Add --token flag to the CLI". */
const isAboutFlag = (label: string, value: string): boolean => (isPassword(label) ? ABOUT_A_FLAG : WORD).test(value);

/** Ids, versions, paths, addresses, amounts and names such as OAuth2, SHA-256 or Argon2id. */
const TECHNICAL =
  /^(?:t_[\da-f]{8}|[\da-f]{7,12}|[\da-f]{40}|[\da-f-]{36}|[A-Z]+-\d+|v?\d[\d.,:TZ-]*(?:[a-z]{1,4}|-[a-z]+)?|(?:o?auth|sha|aes|rsa|[hre]s|base|utf|argon|pbkdf|ed|x|ipv|http|python|node|rfc|iso|fido|gpt|claude)-?\d+[a-z]{0,2}(?:[.-]\w+)*|(?:[a-z]+\d{0,2}|\d+)(?:[-_.](?:[a-z]+\d{0,2}|\d+))+|[#@$~./[<].*|.*(?:\/.*[/.]|=|\[redacted|@.*\.).*)$/i;

function isOpaque(value: string): boolean {
  const core = value.replace(/[.,;:?!)*]{1,5}$/, '');
  return core.length >= 6 && /\d/.test(core) && /\p{L}/u.test(core) && !TECHNICAL.test(core);
}

export function maskNamed(text: string): string {
  const mask = (within: string, pattern: RegExp, isProse?: typeof isSentence): string =>
    within.replace(pattern, (whole: string, label: string, value: string, ...more: unknown[]) => {
      const end = Number(more.find((item) => typeof item === 'number')) + whole.length;
      const isKept = STAND_IN.test(value) || isProse?.(label, value, within.slice(end, end + 160));
      return isKept ? whole : label + MASK;
    });
  const isOrdinary = (_label: string, value: string): boolean => !isOpaque(value);
  const loose = mask(mask(text, PAIRED, isOrdinary), SHORTHAND, isOrdinary);
  const declared = mask(mask(loose, ELEMENT), DECLARED);
  const assigned = mask(mask(declared, ARGUMENT, isAboutFlag), ASSIGNED, isSentence);
  return assigned.replace(NEARBY, (value) => (isOpaque(value) ? MASK : value));
}
