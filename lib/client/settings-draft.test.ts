import { expect, it } from 'vitest';
import { applied, clashesOf, NO_DRAFT, patchOf, withEdit } from './settings-draft';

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
  expect(patch(saved, [[['alerts', 'channels', 0], '']])).toEqual({ alerts: { channels: null } });
});

it('takes a field of spaces as empty', () => {
  expect(patch({ guardrails: { run_usd: 5 } }, [[RUN, '  ']])).toEqual({ guardrails: null });
});

const SENDERS = ['chat', 'senders'];
const chat = (...senders) => ({ chat: { senders } });
const [one, two] = ['1', '2'].map((id) => ({ platform: 'irc', id, name: `Sender ${id}`, role: 'operator' }));
const NO_CLASH = { fields: [], hasOrphans: false };

/** Edits that began on one version, laid over what someone else has saved since. */
function meanwhile(began, edits, saved, stances = {}) {
  const draft = edits.reduce((all, [path, value]) => withEdit(all, began, path, value), { ...NO_DRAFT, stances });
  return [applied(saved, draft), clashesOf(began, saved, draft)];
}

it('never brings back a sender whom someone else removed', () => {
  const rename = [[[...SENDERS, 1, 'name'], 'New']];
  expect(meanwhile(chat(one, two), rename, chat(two))).toEqual([chat({ ...two, name: 'New' }), NO_CLASH]);
  expect(meanwhile(chat(one, two), rename, chat(one))).toEqual([chat(one), { fields: [], hasOrphans: true }]);
  expect(meanwhile(chat(one, two), [[[...SENDERS, 1], '']], chat(two, one))).toEqual([chat(one), NO_CLASH]);
});

it('keeps the channels that both added', () => {
  const at = (...rest) => ['alerts', 'channels', ...rest];
  const theirs = { id: 'a', type: 'slack' };
  const edits = [
    [at(0), { type: 'discord' }],
    [at(1), { type: 'ntfy' }],
    [at(0), ''],
    [at(1), { type: 'webhook' }],
    [at(0, 'url'), 'https://ntfy.example/b'],
  ];
  expect(meanwhile({}, edits, { alerts: { channels: [theirs] } })).toEqual([
    { alerts: { channels: [theirs, { type: 'ntfy', url: 'https://ntfy.example/b' }, { type: 'webhook' }] } },
    NO_CLASH,
  ]);
});

it('tells what was saved in a field that both changed, unless the edit was taken back', () => {
  const name = [...SENDERS, 1, 'name'];
  const saved = chat({ ...two, name: 'Theirs' });
  expect(meanwhile(chat(one, two), [[name, 'Ours']], saved)[1].fields).toEqual([
    { key: 'chat.senders.0.name', saved: 'Theirs' },
  ]);
  const takenBack = ['Ours', two.name].map((text) => [name, text]);
  expect(meanwhile(chat(one, two), takenBack, saved)).toEqual([saved, NO_CLASH]);
  expect(meanwhile({}, [], { guardrails: { hold: ['loop'] } }, { loop: 'pause' })[1].fields).toEqual([
    { key: 'then.loop', saved: 'hold' },
  ]);
});
