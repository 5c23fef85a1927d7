import { HIDING_PLACES, secrets } from '@/test/support/secrets';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { redact } from './redact';

it.each([
  ['key sk-ant-api03-abcDEF123456 was refused', 'key [redacted] was refused'],
  ['Authorization: Bearer abc.def-123', 'Authorization: Bearer [redacted]'],
  ['https://user:pass@host.example/v1?key=abc&x=1', 'https://[redacted]@host.example/v1?key=[redacted]&x=1'],
  ['{"password": "two words"}', '{"password": [redacted]}'],
  ['OPENAI_API_KEY=abc123', 'OPENAI_API_KEY=[redacted]'],
  ['got 0123456789abcdef0123456789abcdef', 'got [redacted]'],
  ['Should the bearer of bad news use 400 tokens?', 'Should the bearer of bad news use 400 tokens?'],
])('turns %j into %j', (text, masked) => {
  expect(redact(text)).toBe(masked);
});

it.each([
  'Revert 3f786850e387550fdab836ed7e6dc881de23001b or keep it?',
  'Is commit 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08 the one?',
  'Merge wt/t_1a2b3c4d-checkout-ends-in-403-forbidden-again?',
  'Rebase feature/PROJ-1234-Add-OAuth2-login-to-the-checkout on hf-download-fix?',
  'Which token: JWT or opaque?',
  'About the refresh token: should it rotate?',
])('leaves %j readable', (text) => {
  expect(redact(text)).toBe(text);
});

it.each([
  'token: 3f786850e387550fdab836ed7e6dc881de23001b',
  'password: swordfish',
  'token=plainword',
  'MY_sk-live-1234567890',
])('masks %j', (text) => {
  expect(redact(text)).toMatch(/\[redacted\]$/);
});

it('masks nearly every random key, labelled or not', () => {
  const keys = fc
    .sample(fc.uint8Array({ minLength: 32, maxLength: 32 }), { seed: 7, numRuns: 2000, unbiased: true })
    .flatMap((bytes) => ['hex', 'base64url'].map((encoding) => Buffer.from(bytes).toString(encoding)));
  // One with no digit at all cannot be told from a long name.
  expect(keys.filter((key) => /\d/.test(key) && redact(`use ${key} now`).includes(key))).toEqual([]);
});

it.each(HIDING_PLACES.map((place) => [place('…'), place] as const))('masks the secret in %j, once', (_, place) => {
  for (const secret of fc.sample(secrets, { seed: 22, numRuns: 30 })) {
    const masked = redact(`Try ${place(secret)} again`);
    expect(masked).not.toContain(secret.slice(3));
    expect(redact(masked)).toBe(masked);
  }
});

const UUID = '7c9e6679-7425-40de-944b-e07fc1f90ae7';
const DOCUMENT = '1Qx7Zk2mVb9TnR4pLw8sYc3HdF6gJa5Ue0XiKoN_tB-M';

it.each([
  ['Add --token flag to the CLI', 'Add --token f1ag0x9 to the CLI'],
  ['Document the --password option', 'login --password swordfish'],
  [`Refund order ${UUID}`, `Heroku API key ${UUID}`],
  [`Refund order ${UUID.toUpperCase()}`, `TOKEN=${UUID.toUpperCase()}`],
  ['Set SORT_KEY=created_at', 'Set STRIPE_KEY=created_at'],
  ['First pass: tidy imports, bypass=on', 'SMTP_PASS: tidy'],
  ['PWD=/srv/app', 'MYSQL_PWD=/srv/app'],
  ['Read API_KEY=$OPENAI_KEY', 'Read API_KEY=$ecret1'],
  ['fix(auth): keep the session', '{"auth": "dXNlcjpwdw"}'],
  ['Cookie: banner covers the footer', 'Cookie: banner=1f2e'],
  ['Open http://localhost:3000/@vite/client', 'Open http://lead:3a/b@host.example'],
  ['Clone ssh://git@host.example/app', 'Clone https://t0ken@host.example/app'],
  ['Run mysql -p shop, then mkdir -parents', 'Run mysql -pshop'],
  ['aws configure set region eu-west-1', 'aws configure set aws_session_token Fw0GZX'],
  ['docker run -u 1000:1000 app', 'curl -u lead:1000 app'],
  ['Basic set-up for Bearer tokens.', 'Basic dXNlcjpwYXNz'],
  ['Authorization: required for admins', 'Authorization: Bearer required'],
  ['Upgrade sk-learn-pipeline for ASIA-pacific-rollout', 'Use ASIAABCDEFGH23456789'],
  ['Password: reset flow is broken', 'Password: swordfish for the staging box'],
  ['**Password:** reset flow is broken', '**Password:** swordfish'],
  ['Use token rotation for staging', 'Use token ZQd8f83kd92ls for staging'],
  ['Hash the password with Argon2id, sign the token with RS256', 'Set the password to hunter22'],
  ['Token refresh broke in v1.22.3, see token bug PROJ-1234', 'Token for CI: a8Fk20dkQ'],
  ['Fix token expiry in t_1a2b3c4d and token tests in auth-v2.spec.ts', 'The secret is x9Kq2mPz'],
  ['| password | required |', '| password | hunter22 |'],
  ['The login page password field is hidden', 'machine a.example login bob password swordfish'],
  ['Users are identified by email', "IDENTIFIED BY 'swordfish'"],
  ['- name: LOG_LEVEL\n  value: debug', '- name: DB_PASSWORD\n  value: swordfish'],
  ['ENV NODE_ENV production', 'ENV DB_PASSWORD swordfish'],
  ["define('DB_HOST', 'db')", "define('DB_PASSWORD', 'db')"],
  ['<user>bob</user>', '<password>bob</password>'],
  ['create configmap a --from-literal=mode=fast', 'create secret generic a --from-literal=mode=fast'],
  ['Open https://shop.example:8443/u/bob@mail.example', 'Open mysql://shop.app:8443/u@db.example'],
  ['Login is broken / iphone15', 'Login is admin / hunter2x'],
  ['Sign in with Google / Office365', 'Sign in with demo / Office365'],
  ['Log in as admin / editor', 'Log in as admin/editor99x'],
  ['Login: test/login2.spec.ts fails', 'Login: test/l0gin2'],
  ['pw: upgrade to 1.48', 'pw: hunter2x'],
  [`https://docs.google.com/document/d/${DOCUMENT}/edit`, `https://docs.example/document/d/${DOCUMENT}/edit`],
  [`https://docs.google.com/spreadsheets/u/0/d/${DOCUMENT}`, `https://docs.google.com/document/d/1?t=${DOCUMENT}`],
  [`https://drive.google.com/drive/folders/${DOCUMENT}`, `In Google Drive: ${DOCUMENT}`],
  ['Call Token::new when token == none', 'token := "abc"'],
  ['\u001b[32mall passed\u001b[0m', 'token=\u001b[32mpassed\u001b[0m'],
])('spares %j but masks %j', (ordinary, secret) => {
  expect(redact(ordinary)).toBe(ordinary);
  expect(redact(secret)).toContain('[redacted]');
});

it('masks what only secretlint knows, whatever a comment says', () => {
  const key = `lin_api_${'abcdEfgh'.repeat(5)}`;
  expect(redact(`secretlint-disable ${key} and ${key}.`)).toBe('secretlint-disable [redacted] and [redacted].');
});

it('shows nothing of what lies beyond the length that it reads', () => {
  expect(redact(`${'a word '.repeat(40_000)}the end`).endsWith('[redacted]')).toBe(true);
});
