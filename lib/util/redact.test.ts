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
