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
