import { running } from '@/test/support/stories';
import { NOW, OPERATOR, VIEWER, world } from '@/test/support/world';
import fc from 'fast-check';
import { writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { foldRepeats } from './cycles';
import { progressText } from './progress-text';

/** A beating run whose session has made these calls, one a second, the last of them `ago` seconds ago. */
function worker(calls, { ago = 0, isAnswered = true, silent = 0, w = world() } = {}) {
  const id = running(w.board, NOW, { age: 3000, silent });
  const state = w.home.state('coder');
  const session = state.worker(id, NOW - 2990);
  const play = (own, into = session, endAt = NOW - ago, isLastAnswered = isAnswered) =>
    own.forEach(([tool, input], index) =>
      state.call(into, endAt - own.length + index + 1, tool, input, isLastAnswered || index < own.length - 1),
    );
  play(calls);
  return { w, id, state, session, play, progress: () => w.look().running[0].progress };
}

const run = (command) => ['terminal', { command }];
const times = (count, make) => Array.from({ length: count }, (_, index) => make(index)).flat();
const cycleOf = (length, replies) => times(replies, (index) => [run(`step ${index % length}`)]);
const varied = (count) => cycleOf(count, count);

it.each([
  [1, 8, 8],
  [2, 8, 4],
  [3, 12, 4],
  [4, 16, 4],
])('a cycle of %i becomes a loop at %i replies, and not before', (length, replies, repeats) => {
  expect(worker(cycleOf(length, replies - 1)).progress().state).toBe('working');
  expect(worker(cycleOf(length, replies)).progress()).toMatchObject({
    state: 'looping',
    tool: 'terminal',
    cycle: length,
    repeats,
  });
});

it('counts a long loop, whatever the order of its arguments, and makes it one incident everywhere', async () => {
  const { w, id, state, session, progress } = worker(
    times(157, (index) => [
      ['terminal', index % 2 ? { command: 'PRIVATE', cwd: '.' } : { cwd: '.', command: 'PRIVATE' }],
    ]),
  );
  state.spend(session, 5e6);
  expect(progressText(progress(), NOW)).toBe('same command 157 times');
  expect(w.glance()).toMatchObject({
    verdict: 'act',
    conditions: [{ kind: 'looping', card: { id }, cost: { usd: 20 }, usdPerHour: 24 }],
  });
  const { text } = await w.service.metrics();
  expect(text).toContain('lapsewatch_progress_cards{board="default",state="looping"} 1');
  expect(JSON.stringify([w.glance(), text, await w.service.card('default', id, OPERATOR)])).not.toContain('PRIVATE');
});

it('shows a loop within 10 s, though the board does not change', () => {
  const { w, play, progress } = worker(varied(3), { ago: 20 });
  expect(progress().state).toBe('working');
  play(cycleOf(1, 8), undefined, NOW);
  for (let second = 0; second < 10; second += 1) w.pass(1);
  expect(w.monitor.boards[0].state.snapshot.verdict).toBe('act');
});

it.each([
  ['an edit-and-test cycle', times(30, (index) => [['write_file', { path: 'a.ts', content: index }], run('npm test')])],
  ['reading many files', times(60, (index) => [['read_file', { path: `${index}.ts` }]])],
  ['polling a job', times(30, () => [['process', { action: 'poll' }]])],
  ['polling with pauses', times(30, () => [['process', { action: 'poll' }], run('sleep 20')])],
  [
    'polling through the wrapper',
    times(30, () => [['tool_call', { calls: [{ name: 'process_manage', arguments: {} }] }]]),
  ],
  ['a cycle of five', cycleOf(5, 40)],
  ['a loop that has ended', [...cycleOf(1, 30), run('something new')]],
])('%s is no loop', (_, calls) => {
  const { w, progress } = worker(calls);
  expect([progress().state, w.glance().headline]).toEqual(['working', 'All clear: 1 run is healthy.']);
});

it('does not count the rows that compaction has copied twice', () => {
  const { state, play, progress } = worker(cycleOf(1, 5), { ago: 20 });
  state.run('UPDATE messages SET active = 0');
  play(cycleOf(1, 5), undefined, NOW);
  expect(progress().state).toBe('working');
});

it('follows a session that compaction has carried on', () => {
  const { state, session, play, progress } = worker(varied(3), { ago: 900 });
  state.update('sessions', session, { end_reason: 'compression' });
  play(varied(3), state.session(NOW - 800, 'A summary.', { parent_session_id: session }), NOW);
  expect(progress().state).toBe('working');
});

it.each([
  [299, true, 'working', 'ok'],
  [300, true, 'waiting_on_model', 'ok'],
  [599, true, 'waiting_on_model', 'ok'],
  [600, true, 'waiting_on_model', 'watch'],
  [1799, true, 'waiting_on_model', 'watch'],
  [1800, true, 'waiting_on_model', 'act'],
  [299, false, 'working', 'ok'],
  [300, false, 'waiting_on_tool', 'ok'],
  [1800, false, 'waiting_on_tool', 'watch'],
])('%i s after a call that is answered: %s, it is %s and %s', (ago, isAnswered, state, verdict) => {
  const { w, progress } = worker(varied(3), { ago, isAnswered });
  expect([progress().state, w.glance().verdict]).toEqual([state, verdict]);
});

it.each([
  [179, 'working', 'ok'],
  [180, 'frozen', 'watch'],
])('with no beat or call for %i s, it is %s', (silent, state, verdict) => {
  const { w, progress } = worker(varied(3), { ago: silent, silent });
  expect([progress().state, w.glance().verdict]).toEqual([state, verdict]);
});

it.each([
  [179, 'starting'],
  [180, 'unknown'],
])('with no session after %i s, it is %s and no alarm', (age, state) => {
  const w = world();
  running(w.board, NOW, { age });
  expect(w.look()).toMatchObject({ verdict: 'ok', running: [{ progress: { state } }] });
  expect(w.glance().headline.includes('healthy')).toBe(state === 'starting');
});

it('keeps a loop, as last seen, once the sessions cannot be read', () => {
  const { state, progress } = worker(cycleOf(1, 9));
  expect(progress().state).toBe('looping');
  state.db.close();
  writeFileSync(state.file, 'not a database, but long enough to be taken for one'.repeat(20));
  expect(progress()).toMatchObject({ state: 'looping', lastSeenAt: expect.any(Number) });
});

describe.each([
  ['a pending delegation', [['delegate_task', {}]], { ago: 900, isAnswered: false }],
  ['a long sleep', [['delegate_task', {}], run('sleep 3000')], { ago: 900, isAnswered: false }],
  ['short sleeps', [['delegate_task', {}], ...times(20, () => [run('sleep 30')])], {}],
])('a parent that waits in %s', (_, calls, options) => {
  it.each([
    [varied(9), { state: 'waiting_on_subagent' }],
    [cycleOf(1, 9), { state: 'looping', isSubagent: true }],
  ])('takes its state from its child', (childCalls, expected) => {
    const { state, session, play, progress } = worker(calls, options);
    play(childCalls, state.subagent(session, NOW - 890), NOW - 5, true);
    expect(progress()).toMatchObject(expected);
  });
});

it('folds any history without losing or reordering a reply', () => {
  const stretch = fc.tuple(
    fc.array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 4 }),
    fc.integer({ min: 1, max: 6 }),
  );
  const keepsAll = (stretches) => {
    const names = stretches.flatMap(([lap, laps]) => times(laps, () => lap));
    const folded = foldRepeats(
      names.map((signature) => ({ at: 0, calls: [{ signature }] })),
      Infinity,
    );
    expect(
      folded.flatMap(({ lap, laps }) => times(laps, () => lap.toReversed())).map(({ calls }) => calls[0].signature),
    ).toEqual(names);
  };
  fc.assert(fc.property(fc.array(stretch), keepsAll), { seed: 7 });
});

describe('the activity route', () => {
  const KEY = 'sk-live-1234567890abcdef';
  const secretive = [
    ['write_file', { path: 'a.env', api_key: 'hunter2' }],
    run('curl -u me:hunter2 host'),
    ...times(20, () => [run(`deploy --password hunter2 ${'x '.repeat(60)} ${KEY}`)]),
  ];

  it('gives operators folded steps and the log’s end, short and redacted', async () => {
    const { w, id } = worker(secretive);
    w.board.log(id, `┊ $ deploy ${KEY}`);
    w.look();
    const activity = await w.service.activity('default', id, OPERATOR);
    expect(activity.steps.map(({ repeats }) => repeats)).toEqual([20, 1, 1]);
    expect(activity.log).toContain('┊ $ deploy [redacted]');
    expect(JSON.stringify(activity)).not.toMatch(/hunter2|sk-live/);
    await expect(w.service.activity('default', id, VIEWER)).rejects.toMatchObject({ status: 403 });
  });

  it('gives only names and counts when previews are off', async () => {
    const { w, id } = worker(secretive, { w: world({ policy: { showsPreviews: false } }) });
    w.look();
    const { steps, log } = await w.service.activity('default', id, OPERATOR);
    expect([steps[0].calls, log]).toEqual([[{ tool: 'terminal', preview: null }], null]);
  });
});
