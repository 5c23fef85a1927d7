import { expect, it } from 'vitest';
import { stringify } from 'yaml';
import { parseSettings } from './file';
import { patched } from './patch';

const PLACES = {
  dollars: (usd) => ({ budget: { usd } }),
  tokens: (tokens) => ({ budget: { tokens } }),
  price: (input) => ({ prices: { local: { input, output: 0 } } }),
  percent: (plan_percent) => ({ guardrails: { plan_percent } }),
};
const fromFile = (kind, typed) =>
  parseSettings(
    stringify(PLACES[kind]('HERE')).replace('HERE', () => typed),
    'file',
  );

it.each([
  ['dollars', '$1,200', 1200],
  ['dollars', '12,5', 12.5],
  ['dollars', '1.200,50', 1200.5],
  ['dollars', 'US$ 1,200.50', 1200.5],
  ['dollars', '1\u202F200 USD', 1200],
  ['dollars', '1’200', 1200],
  ['dollars', '1,20,000', 120000],
  ['dollars', '1.1k', 1100],
  ['dollars', '0,125', 0.125],
  ['tokens', '15,000', 15000],
  ['tokens', '1.200.000', 1200000],
  ['tokens', '2.5M', 2500000],
  ['price', '1.125', 1.125],
  ['price', '$.5', 0.5],
  ['percent', '80 %', 80],
])('takes %s typed as %s, from the file and the form', (kind, typed, number) => {
  expect(fromFile(kind, typed)).toEqual(PLACES[kind](number));
  expect(patched({}, PLACES[kind](typed))).toEqual(PLACES[kind](number));
});

it.each([
  ['dollars', '1,200', 'is ambiguous: write 1200 or 1.2'],
  ['dollars', '1.234', 'is ambiguous: write 1234 or 1.2340'],
  ['price', '$1,250', 'is ambiguous: write 1250 or 1.25'],
  ['tokens', '1,500M', 'is ambiguous: write 1500M or 1.5M'],
  ['dollars', '12,34,5', 'must be a number, in dollars'],
  ['dollars', '$', 'must be a number, in dollars'],
  ['dollars', '5%', 'must be a number, in dollars'],
  ['dollars', '$-5', 'must be more than 0'],
  ['tokens', '12,5', 'must be a whole number'],
  ['percent', '100,1', 'must be at most 100'],
])('refuses %s typed as %s, in the same words', (kind, typed, message) => {
  expect(() => fromFile(kind, typed)).toThrow(`${message}.`);
  expect(() => patched({}, PLACES[kind](typed))).toThrow(`${message}.`);
});
