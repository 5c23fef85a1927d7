import { expect, it } from 'vitest';
import { decodeCalls } from './tool-calls';

const cell = (name, input) => JSON.stringify([{ id: 'c', function: { name, arguments: JSON.stringify(input) } }]);
const POLL = { name: 'process_manage', arguments: { action: 'poll' } };

it.each([
  [{ calls: [POLL] }],
  [{ calls: POLL }],
  [{ calls: JSON.stringify([POLL]) }],
  [{ calls: JSON.stringify(POLL) }],
  [POLL],
])('reads the call inside the wrapper %j as the call itself', (input) =>
  expect(decodeCalls(cell('tool_call', input))).toEqual(decodeCalls(cell(POLL.name, POLL.arguments))),
);

it('keeps a wrapper that names no tool, and leaves other tools’ arguments alone', () => {
  expect(decodeCalls(cell('tool_call', { calls: 'oops' }))).toMatchObject([{ tool: 'tool_call' }]);
  expect(decodeCalls(cell('skill_view', POLL))).toMatchObject([{ tool: 'skill_view' }]);
});
