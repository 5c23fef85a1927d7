import { expect, it } from 'vitest';
import { applied, NO_DRAFT, patchOf, withEdit } from './settings-draft';

function patch(saved, edits, stances = {}) {
  const draft = edits.reduce((all, [path, value]) => withEdit(all, saved, path, value), { ...NO_DRAFT, stances });
  return patchOf(saved, applied(saved, draft));
}
const RUN = ['guardrails', 'run_usd'];

it('makes a new limit pause, unless the person chooses otherwise', () => {
  expect(patch({}, [[RUN, '$5']])).toEqual({ guardrails: { run_usd: '$5', pause: ['run_usd'] } });
  expect(patch({}, [[RUN, '5']], { run_usd: 'warn' })).toEqual({ guardrails: { run_usd: '5' } });
  expect(patch({}, [[RUN, '5']], { run_usd: 'hold' })).toEqual({ guardrails: { run_usd: '5', hold: ['run_usd'] } });
  expect(patch({}, [[['budget', 'boards', 'ops', 'day_usd'], '9']]).guardrails).toEqual({ pause: ['budget'] });
});

it('leaves a limit that only warns so, when it is cleared and typed again', () => {
  const edits = ['', '7'].map((text) => [RUN, text]);
  expect(patch({ guardrails: { run_usd: 5 } }, edits)).toEqual({ guardrails: { run_usd: '7' } });
});

it('takes a removed limit off its list, and changes nothing unasked', () => {
  const saved = { guardrails: { run_usd: 5, pause: ['loop', 'run_usd', 'wave_usd'], hold: ['loop'] } };
  expect(patch(saved, [[RUN, '5']])).toEqual({});
  expect(patch(saved, [[RUN, '']])).toEqual({ guardrails: { run_usd: null, pause: ['loop', 'wave_usd'] } });
});

it('sends a list whole, and keeps a model’s dots in its name', () => {
  const channels = [
    { id: 'a', type: 'slack' },
    { id: 'b', type: 'ntfy' },
  ];
  const edits = [
    [['alerts', 'channels', 1, 'token'], 'new'],
    [['prices', 'gpt-4.1', 'input'], '2'],
  ];
  expect(patch({ alerts: { channels } }, edits)).toEqual({
    alerts: { channels: [channels[0], { ...channels[1], token: 'new' }] },
    prices: { 'gpt-4.1': { input: '2' } },
  });
});

it('leaves the address that it was not shown, when the last channel goes', () => {
  const saved = { alerts: { channels: [{ id: 'a', type: 'slack' }] } };
  expect(patch(saved, [[['alerts', 'channels'], []]])).toEqual({ alerts: { channels: null } });
});
