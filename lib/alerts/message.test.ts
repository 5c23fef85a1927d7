import { expect, it } from 'vitest';
import { messageFor } from './message';

const raised = (kind, cardIds) => ({
  id: cardIds.join(),
  kind,
  state: 'firing',
  board: 'default',
  url: 'http://localhost/',
  at: 0,
  facts: { cardIds },
});

it.each([
  [[raised('stuck', ['t_a', 't_b'])], '2 cards are stuck', 't_a, t_b on board default.'],
  [
    [raised('stopped', ['t_a', 't_b']), raised('stopped', ['t_c'])],
    '3 cards need a person',
    expect.stringContaining('t_c'),
  ],
  [
    [{ ...raised('stuck', []), facts: { cardIds: ['a', 'b', 'c'], cardsTotal: 300 } }],
    '300 cards are stuck',
    'a, b, c and 297 more on board default.',
  ],
  [[raised('stalled', [])], '1 dispatcher is stalled', 'Board default.'],
])('counts what the title names: %#', (alerts, title, text) => {
  expect(messageFor(alerts, 0, false)).toMatchObject({ title, text });
});

it.each([
  [['Which colour?', 'Why?'], 'Which colour?; Why?'],
  [['Board a had been paused.', 'Board b had been paused.'], 'Board a had been paused; Board b had been paused.'],
])('ends a list of lines with one stop: %j', (lines, text) => {
  const alerts = lines.map((line) => ({ ...raised('stopped', [line]), facts: { cardIds: [line], line } }));
  expect(messageFor(alerts, 0, true).text).toBe(text);
});
