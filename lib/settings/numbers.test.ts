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
  ['percent', '0.8%', 0.8],
  ['percent', '1.1', 1.1],
  ['dollars', '5.', 5],
  ['dollars', '$5.', 5],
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
  ['dollars', '$.', 'must be a number, in dollars'],
  ['dollars', '$', 'must be a number, in dollars'],
  ['dollars', '5%', 'must be a number, in dollars'],
  ['dollars', '$-5', 'must be more than 0'],
  ['tokens', '12,5', 'must be a whole number'],
  ['percent', '100,1', 'must be at most 100'],
])('refuses %s typed as %s, in the same words', (kind, typed, message) => {
  expect(() => fromFile(kind, typed)).toThrow(`${message}.`);
  expect(() => patched({}, PLACES[kind](typed))).toThrow(`${message}.`);
});

it('asks whether a typed share of a plan is a fraction, and still loads a file that has one', () => {
  expect(() => patched({}, PLACES.percent('0.8'))).toThrow('is ambiguous: write 80% or 0.8%.');
  expect(() => patched({}, PLACES.percent('1'))).toThrow('is ambiguous: write 100% or 1%.');
  expect(fromFile('percent', '0.8')).toEqual(PLACES.percent(0.8));
});

it('takes a time of day on either clock', () => {
  const read = (digest_at) => patched({}, { alerts: { digest_at } }).alerts.digest_at;
  expect(['9am', '9:30 P.M.', '12am', '12.15pm', '9:00'].map(read)).toEqual([
    '09:00',
    '21:30',
    '00:00',
    '12:15',
    '9:00',
  ]);
  for (const wrong of ['9', '13pm', '9:60am']) expect(() => read(wrong)).toThrow('must be a time of day');
});
