import { Slice } from '@/lib/hermes/sessions/slice';
import { withStateFile } from '@/lib/hermes/sessions/state-file';
import { TailReader } from '@/lib/hermes/sessions/tail';
import { DEFAULT_THRESHOLDS } from '@/lib/rules/context';
import { running } from '@/test/support/stories';
import { NOW, OPERATOR, VIEWER, world } from '@/test/support/world';
import fc from 'fast-check';
import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { foldRepeats } from './cycles';
import { judgeProgress } from './progress';
import { progressText } from './progress-text';

/** A beating run whose session has made these calls, one a second, the last of them `ago` seconds ago. */
function worker(calls, { ago = 0, isAnswered = true, silent = 0, w = world() } = {}) {
  const id = running(w.board, NOW, { age: 3000, silent });
  const state = w.home.state('coder');
  const session = state.worker(id, NOW - 2990);
  const play = (own, into = session, endAt = NOW - ago, isLastAnswered = isAnswered) =>
    own.forEach(([tool, input, result], index) =>
      state.call(
        into,
        endAt - own.length + index + 1,
        tool,
        input,
        isLastAnswered || index < own.length - 1 ? result : null,
      ),
    );
  play(calls);
  return { w, id, state, session, play, progress: () => w.look().running[0].progress };
}

const run = (command, output = '', exit_code = 0) => ['terminal', { command }, JSON.stringify({ output, exit_code })];
const edit = (content) => ['write_file', { path: 'a.ts', content }, '{"bytes_written": 9}'];
const named = (index) => String(index).replace(/\d/g, (digit) => 'ghijklmnop'[digit]);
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
  expect(progressText(progress(), NOW)).toBe('the same command 157 times');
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
  ['a loop that has ended', [...cycleOf(1, 30), run('something new'), run('and more')]],
  ['a loop that gave way to polling', [...cycleOf(1, 30), run('start'), ...times(4, () => [['process', {}]])]],
  [
    'paging',
    times(30, (page) => [
      ['browser_scroll', {}, '{"success": true}'],
      ['browser_snapshot', {}, `page ${page}`],
    ]),
  ],
  ['a job that moves on', times(30, (done) => [run('job status', `${done}% in 3s`)])],
  ['a numbered batch', times(90, (item) => [run(`import ${'--flag '.repeat(60)} ${item}`, 'ok')])],
  ['a silent batch', times(60, (item) => [run(`mv ${item}.txt old`), run(`gzip old/${item}.txt`)])],
  ['edits that fail ever less', times(20, (index) => [edit(index), run('npm test', `${30 - index} failed`, 1)])],
])('%s is no loop', (_, calls) => {
  const { w, progress } = worker(calls);
  expect([progress().state, w.glance().headline]).toEqual(['working', 'All clear: 1 run is healthy.']);
});

const tries = (count) => times(count, (index) => [run(`push --attempt ${index}`, `refused (${index})`, 1)]);

it.each([
  ['11 tries, the same error', tries(11)],
  ['going round 7 steps', cycleOf(7, 17)],
  ['11 tries, the same answer', times(11, (index) => [run(`fetch --from ${index}`, 'No more rows. '.repeat(20))])],
  ['11 tries, the same error', times(11, (index) => [['patch', { new: named(index) }, '{"error": "No match"}']])],
])('says “%s”, and one step earlier nothing', (words, calls) => {
  expect(worker(calls.slice(0, -1)).progress().state).toBe('working');
  expect(progressText(worker(calls).progress(), NOW)).toBe(words);
});

it('warns of ever different calls that get one answer, and is never sure of them', () => {
  const progress = (count) => worker(times(count, (index) => [run(`fetch ${named(index)}`)])).progress();
  expect([49, 50, 120].map(progress)).toMatchObject([
    { state: 'working' },
    { state: 'looping', loop: 'same_answer' },
    { state: 'looping', isSure: false },
  ]);
});

it.each([
  [cycleOf(1, 40), false],
  [cycleOf(1, 41), true],
  [[...cycleOf(1, 41), run('ls'), ...cycleOf(1, 4)], false],
  [[...cycleOf(1, 41), run('ls'), ...cycleOf(1, 5)], true],
  [[...cycleOf(1, 8), run('ls')], false],
])('stays a loop through a stray call, and is sure from 40 repeats (%#)', (calls, isSure) =>
  expect(worker(calls).progress()).toMatchObject({ state: 'looping', isSure }),
);

it.each([
  [{ loopLaps: 20 }, cycleOf(2, 40)],
  [{ loopReplies: 30 }, tries(30)],
  [{ loopRepeats: 20 }, tries(21)],
])('obeys %j', (own, calls) => {
  const policy = { thresholds: { ...DEFAULT_THRESHOLDS, ...own } };
  const states = [calls.slice(0, -1), calls].map((made) => worker(made, { w: world({ policy }) }).progress().state);
  expect(states).toEqual(['working', 'looping']);
});

it.each([
  [6, { state: 'looping', repeats: 100, isSure: false, isResumed: true }],
  [7, { state: 'looping', repeats: 100, isSure: false }],
  [39, { state: 'looping', isSure: true }],
])('names the whole loop, and is sure only by the repeats since a resume %i s ago', (ago, expected) => {
  const { w, id } = worker(cycleOf(1, 100));
  w.look();
  const { tail } = w.monitor.board('default').sessionOf(id);
  const resumed = { startedAt: NOW - 3000, lastHeartbeatAt: NOW, guardedFrom: NOW - ago };
  expect(judgeProgress(resumed, tail, { now: NOW, thresholds: DEFAULT_THRESHOLDS })).toMatchObject(expected);
});

it.each([
  ['a lap', cycleOf(1, 9), 'looping'],
  ['some other call', [...cycleOf(1, 9), run('build')], 'waiting_on_tool'],
])('while %s has been in flight for 8 minutes', (_, calls, state) =>
  expect(worker(calls, { ago: 480, isAnswered: false }).progress().state).toBe(state),
);

it.each([
  ['warnings', (count) => `{"output": "no"}\n\n[Tool loop warning: same; count=${count}; Stop.]`],
  ['notes', (count) => (count ? `[hermes note: as call ${count}]` : 'A long answer.')],
  ['stubs', (count) => (count ? `{"status": "unchanged", "n": ${count}}` : 'A file.')],
  ['times', (count) => `2027-01-15T08:00:0${count}Z pending after 1.${count}s`],
])('sees through %s in results', (_, result) =>
  expect(worker(times(8, (count) => [['read_file', {}, result(count)]])).progress().state).toBe('looping'),
);

it.each([
  [9, 'ok'],
  [10, 'watch'],
])('%i new edits that meet the same failure are %s, and no loop', (count, verdict) => {
  const { w, progress } = worker(times(count, (index) => [edit(index), run('npm test', '1 failed', 1)]));
  expect([progress().state, w.glance().verdict]).toEqual(['working', verdict]);
});

it.each([
  ['deep', `${'{"a":'.repeat(20_000)}1${'}'.repeat(20_000)}`],
  ['long', JSON.stringify({ command: 'x '.repeat(600_000) })],
])('names a loop whose arguments and results are very %s, and shows its steps', async (_, input) => {
  const { w, id, state, session, progress } = worker([]);
  for (let lap = 0; lap < 8; lap += 1) state.reply(session, NOW, [{ name: 'terminal', input, result: input }]);
  expect(progress().state).toBe('looping');
  expect((await w.service.activity('default', id, OPERATOR)).steps).toMatchObject([{ repeats: 8 }]);
});

it('reads a long session in slices, and says nothing of it until the end', () => {
  const { state, session, progress } = worker(cycleOf(1, 900));
  const reader = new TailReader(session);
  const reads = Array.from({ length: 4 }, () => withStateFile(state.file, (own) => reader.read(new Slice(own, 500))));
  expect(reads).toMatchObject(['behind', 'behind', 'behind', { newestAt: NOW }]);
  expect(progress()).toMatchObject({ state: 'looping', repeats: 900 });
});

it('does not count the rows that compaction has copied twice', () => {
  const { state, session, play, progress } = worker(cycleOf(1, 6), { ago: 20 });
  state.compact(session, NOW - 10, 12);
  play(cycleOf(1, 1), undefined, NOW - 5);
  expect(progress().state).toBe('working');
  play(cycleOf(1, 1), undefined, NOW);
  expect(progress()).toMatchObject({ state: 'looping', repeats: 8 });
});

it('names a run that is compacted again and again, and reads the same files each time', () => {
  const { state, session, play, progress } = worker([]);
  for (let left = 6; left > 0; left -= 1) {
    play(cycleOf(3, 3), undefined, NOW - 10 * left);
    state.compact(session, NOW - 10 * left + 2);
  }
  expect(progressText(progress(), NOW)).toBe('compacted 6 times with nothing written');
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
    ...times(20, () => [run(`deploy --password hunter2 ${'x '.repeat(60)} ${KEY}`, `bad key ${KEY}`, 1)]),
  ];

  it('gives operators folded steps and the log’s end, short and redacted', async () => {
    const { w, id } = worker(secretive);
    w.board.log(id, `┊ $ deploy ${KEY}`);
    const { startedAt } = w.look().running[0];
    const logWrittenAt = async (at) => {
      utimesSync(join(w.board.logFolder, `${id}.log`), at, at);
      return (await w.service.activity('default', id, OPERATOR)).log;
    };
    // Until the run writes to it, the log is an earlier run's.
    expect(await logWrittenAt(startedAt - 1)).toBe('');
    expect(await logWrittenAt(startedAt)).not.toBe('');
    const activity = await w.service.activity('default', id, OPERATOR);
    expect(activity.steps.map(({ repeats }) => repeats)).toEqual([20, 1, 1]);
    expect(activity.steps[0].calls[0].result).toBe('exit 1: bad key [redacted]');
    expect(activity.log).toContain('┊ $ deploy [redacted]');
    expect(JSON.stringify(activity)).not.toMatch(/hunter2|sk-live/);
    await expect(w.service.activity('default', id, VIEWER)).rejects.toMatchObject({ status: 403 });
  });

  it.each(['make test', 'sleep 5'])('counts a loop of “%s” as its sentence does, at every moment', async (command) => {
    const { w, id, play } = worker(times(20, () => [run(command)]));
    const counts = [];
    w.look();
    for (let second = 0; second < 12; second += 1) {
      play([run(command)], undefined, w.now);
      w.pass(1);
      const { steps } = await w.service.activity('default', id, OPERATOR);
      counts.push([w.glance().running[0].progress.repeats, steps[0].repeats]);
    }
    expect(counts.filter(([said, listed]) => said !== listed)).toEqual([]);
    expect(counts.at(-1)[0]).toBeGreaterThan(25);
  });

  it('says when the run last did something new, and what it has spent since', async () => {
    const { w, id, state, session, play } = worker(varied(3), { ago: 60 });
    state.spend(session, 100_000);
    w.look();
    play(cycleOf(1, 9), undefined, NOW);
    state.spend(session, 500_000);
    w.look();
    expect(await w.service.activity('default', id, OPERATOR)).toMatchObject({
      lastNew: { at: NOW - 60, tokensSince: 500_000, usdSince: expect.closeTo(2) },
      strip: [
        { kind: 'new', steps: 3 },
        { kind: 'repeat', steps: 9 },
      ],
    });
  });

  it('gives only names and counts when previews are off', async () => {
    const { w, id } = worker(secretive, { w: world({ policy: { showsPreviews: false } }) });
    w.look();
    const { steps, log } = await w.service.activity('default', id, OPERATOR);
    expect([steps[0].calls, log]).toEqual([[{ tool: 'terminal', preview: null, result: null }], null]);
  });
});
