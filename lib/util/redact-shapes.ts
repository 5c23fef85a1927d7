// Secrets that are known by their own shape, or by their place in a URL, a header or a command.
import { MASK } from './redact-named';

const ARGUMENT = String.raw`(?:"[^"\n]{0,300}"|'[^'\n]{0,300}'|[^\s-]\S*)`;
const after = (command: string, flag: string): RegExp =>
  new RegExp(String.raw`(\b(?:${command})\b[^\n|;&,]{0,200}? ${flag})${ARGUMENT}`, 'g');

/** The first group of each is kept, and the rest is masked. */
const SHAPES = [
  /()-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----[\s\S]*?(?:-----END [A-Z ]{0,30}-----|$)/g,

  // A password may hold @ or /. Digits and then a path are a port only in a web address, after a host or before /@.
  /(:\/\/)(?:(?!(?<=(?:http|ws)s?:\/\/)(?:(?:localhost|[\w-]{1,63}\.[\w.-]{1,100}):\d{1,5}[/?#]|[\w-]{1,63}:\d{1,5}\/(?:[\w/-]{1,100}\/)?@))[^\s/:["]{0,100}:[^\s"]{1,300}|(?!git@)[^\s/@"]{1,300})(?=@)/g,
  /([?&](?:key|sig|signature|x-amz-signature|code|auth)=)[^\s&"']+/gi,
  /(hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/(?:v\d{1,2}\/)?webhooks\/)[\w/-]{8,}/g,
  /(\.office\.com\/webhook\w{0,2}\/|hooks\.zapier\.com\/hooks\/catch\/|hc-ping\.com\/|\/bot\/v2\/hook\/)[\w/@-]{8,}/g,
  /(\/(?:web)?hooks?\/)(?=[a-z-]{0,40}\d)(?:[A-Za-z\d]{20,}|[\da-f-]{36})/g,
  // A Telegram bot's token, in its URL or alone.
  /(\/bot|\b)\d{6,12}:[\w-]{30,}/g,

  /(Authorization\\{0,7}["']?[:=]\s{0,3}\\{0,7}["']?(?:(?:Bearer|Basic|Token|Bot|ApiKey) {1,3}|(?!Bearer|Basic)(?=[\w.~+/=-]{16}|[a-z]{0,15}\d)))[\w.~+/=-]{6,}/gi,
  /(\b(?:Bearer|Basic) {1,3})(?!OAuth)(?=[\w.~+/-]{0,40}(?:[\d=]|[a-z][A-Z]\w{0,20}[a-z][A-Z]))[\w.~+/=-]{6,}/g,
  /(\bcookie\\{0,7}["']?[:=] {0,3}\\{0,7}["']?)[\w.-]{1,100}="?[^\s;"'\\]*(?:"?; ?[\w.-]{1,100}(?:="?[^\s;"'\\]*)?){0,100}/gi,

  /((?<!\S)(?:-u|--user)[ =]{1,3}["']?(?!\d{1,5}:\d{1,5}\b)[^\s:]{1,100}:)[^\s"']+/g,
  after(String.raw`mysql\w{0,6}|mariadb`, '-p'),
  after('sshpass|docker login|mongosh|az login', '-p ?'),
  after('redis-cli', '-a '),
  after('curl', String.raw`(?:-b|--cookie) (?=\S{1,100}=)`),
  /(\bpass(?:word|phrase) (?:is|was) )(?=[^\s\d]{1,40}\d)\S{6,}/gi,

  // Looser than secretlint's rules, since providers' errors quote keys in part.
  /()(?<![A-Za-z\d])(?:sk(?!-learn)|gsk|ghp|gho|ghs|ghu|glpat|github_pat|xox[a-z]|nvapi|pplx|whsec)[-_][\w*.-]{6,}/g,
  // These prefixes also start ordinary names, such as the branch hf-download-fix.
  /()\b(?:pk|rk|xai|hf|lw)[-_](?=[\w-]{0,40}?[A-Za-z\d*]{14})[\w*.-]+/g,
  /()\b(?:(?:AKIA|ASIA)[A-Z\d]{12,}|(?:AIza|eyJ|ya29\.)[\w.-]{12,})/g,
  // A UUID is an order or a request, unless it has just been called a key.
  /((?:\b|_|api)(?:key|token|secret|password)(?: is| was| to)?[ :=("'`]{1,4})[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b/gi,
];

export const maskShapes = (text: string): string =>
  SHAPES.reduce((masked, shape) => masked.replace(shape, `$1${MASK}`), text);
