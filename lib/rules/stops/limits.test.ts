import { draftsOf } from '@/lib/alerts/drafts';
import { ending } from '@/lib/demo/sim-endings';
import { logQuietly } from '@/lib/demo/sim-logs';
import { ended } from '@/test/support/stories';
import { HOUR, NOW, OPERATOR, world } from '@/test/support/world';
import { describe, expect, it } from 'vitest';

const ENDED = NOW - 50;

function refused(w, error, { exitCode = 0, details = '' } = {}) {
  const id = ended(w.board, ENDED, ending.exit(exitCode));
  w.board.log(id, `   📝 Error: ${error}\n   📋 Details: {${details}}\n❌ API failed after 3 retries — ${error}`);
  if (exitCode !== 75) w.board.giveUp(id, ENDED);
  return id;
}

function alertsOf({ monitor }) {
  return draftsOf(monitor.boards).map(([, draft]) => draft);
}

it.each([
  ['HTTP 400: Your account is out of extra usage', 'balance'],
  ['HTTP 429: You exceeded your current quota', 'balance'],
  ['HTTP 404: That model is not available on the free tier', 'balance'],
  ['HTTP 403: Key limit exceeded', 'cap'],
  ['HTTP 403: Your team is at its monthly spending limit', 'cap'],
  ['HTTP 429: Weekly usage limit reached', 'plan'],
  ['HTTP 402: Daily limit reached, try again tomorrow', 'plan'],
  ['HTTP 429: You exceeded your current quota. Please retry in 20s', 'rate_limit'],
  ['HTTP 429: Slow down', 'rate_limit'],
  ['HTTP 403: Forbidden', 'key'],
  ['HTTP 400: The prompt is over the context limit', null],
])('“%s” is the fault %s', (error, fault) => {
  const w = world({ release: '0.18' });
  refused(w, error);
  expect(w.look().blocked).toMatchObject([{ fault }]);
});

it.each([
  ['', `'resets_at': ${NOW + HOUR}, 'resets_in_seconds': 5`, NOW + HOUR],
  ['', `'X-RateLimit-Reset': '${NOW + HOUR}000'`, NOW + HOUR],
  ['', `'reset_at': '2027-01-15T10:00:00+01:00'`, NOW + HOUR],
  ['', `'resets_in_seconds': 600`, ENDED + 600],
  ['Resets in 2hr 5min.', '', ENDED + 2 * HOUR + 300],
  ['Try again in 3 days.', '', ENDED + 72 * HOUR],
  ['', `'reset_at': '2027-01-15T10:00:00'`, undefined],
  ['', `'resets_at': 9999999999`, undefined],
  ['It resets soon.', '', undefined],
])('reads the reset from “%s” {%s}', (words, details, resetsAt) => {
  const w = world({ release: '0.18' });
  refused(w, `HTTP 429: Usage limit. ${words}`, { details });
  expect(w.look().blocked[0].resetsAt).toBe(resetsAt);
});

describe('a spent plan', () => {
  const details = `'resets_at': ${NOW + 2 * HOUR}`;

  it('that stopped cards is one incident, with its reset everywhere', () => {
    const w = world({ release: '0.18' });
    [1, 2].forEach(() => refused(w, 'HTTP 429: Usage limit', { details }));
    const warnings = () => w.service.triage(undefined, OPERATOR).groups[0].cards[0].warnings;
    expect(w.look()).toMatchObject({
      headline: expect.stringMatching(/^2 cards stopped: coder’s plan has reached its usage limit. .* resets in 2/),
      conditions: [{ kind: 'credentials', resetsAt: NOW + 2 * HOUR }],
    });
    const named = expect.stringMatching(/limit.*2027-01-15 10:00 UTC/);
    expect(alertsOf(w)).toMatchObject([{ text: named, facts: { cause: named } }]);
    w.pass(2 * HOUR - 1).look();
    expect(warnings()).toMatchObject([{ until: NOW + 2 * HOUR }]);
    expect(w.pass(1).look().headline).toMatch(/limit reset .* ago/);
    expect(warnings()).toEqual([]);
  });

  it('that Hermes retries is named at once, and stops nothing', () => {
    const w = world();
    refused(w, 'HTTP 429: Usage limit', { exitCode: 75, details });
    expect(w.look()).toMatchObject({
      verdict: 'watch',
      blocked: [],
      headline: expect.stringMatching(/usage limit.*resets in/),
    });
    expect(alertsOf(w)).toMatchObject([{ kind: 'rate_limit', text: expect.stringContaining('10:00 UTC') }]);
  });

  it('stands during a retry, until that has got past it', () => {
    const w = world();
    const id = refused(w, 'HTTP 429: Usage limit', { exitCode: 75, details });
    logQuietly(w.home, id, ['[kanban-worker-exit] rc=75']);
    w.board.claim(id, NOW);
    w.board.log(id, 'Starting');
    expect(w.pass(299).look().rateLimit).toMatchObject({ isLong: true, resetsAt: NOW + 2 * HOUR });
    expect(w.pass(1).look().rateLimit).toBeNull();
  });

  it.each([
    [-1, 'ok'],
    [0, 'watch'],
  ])('that resets %i s from the length of a long limit is %s', (offset, verdict) => {
    const w = world();
    const seconds = w.monitor.policy.thresholds.rateLimitSeconds + offset;
    refused(w, 'HTTP 429: Usage limit', { exitCode: 75, details: `'resets_in_seconds': ${seconds}` });
    expect(w.look().verdict).toBe(verdict);
  });
});

it('needs a person for a spending cap that Hermes retries', () => {
  const w = world();
  refused(w, 'HTTP 403: Key limit exceeded', { exitCode: 75 });
  expect(w.look()).toMatchObject({ verdict: 'act', blocked: [{ fault: 'cap', canUnblock: false }] });
});

describe('an empty balance that Hermes retries', () => {
  function retried(error = 'HTTP 402: Pay up', cells = {}) {
    const w = world();
    const id = refused(w, error, { exitCode: 75 });
    logQuietly(w.home, id, ['[kanban-worker-exit] rc=75']);
    const [before] = w.look().conditions;
    w.board.set(id, { assignee: 'coder', ...cells });
    w.board.claim(id, NOW);
    w.board.log(id, 'Starting');
    return { w, id, before };
  }

  it('stays the same incident, with its card in triage, until a model replies', () => {
    const { w, id, before } = retried();
    const state = w.home.state('coder');
    const session = state.worker(id, NOW);
    expect(w.pass(30).look()).toMatchObject({ verdict: 'act', conditions: [before] });
    expect(w.service.triage(undefined, OPERATOR).groups).toMatchObject([{ cards: [{ id, canUnblock: false }] }]);
    state.call(session, w.now, 'read_file', { path: 'a.ts' });
    expect(w.look()).toMatchObject({ verdict: 'ok', blocked: [] });
  });

  it('ends with no session in sight once the retry has outlasted any refusal', () => {
    const { w, id } = retried();
    w.pass(599).board.beat(id, w.now);
    expect(w.look().blocked).toHaveLength(1);
    expect(w.pass(1).look().blocked).toEqual([]);
  });

  it.each([
    ['on another profile', 'HTTP 402: Pay up', { assignee: 'writer' }],
    ['after a mere rate limit', 'HTTP 429: Slow down', {}],
  ])('is not a retry %s', (_, error, cells) => {
    expect(retried(error, cells).w.look()).toMatchObject({ verdict: 'ok', blocked: [] });
  });
});

it('names the rate limit at which Hermes gave a card up, apart from a worker that just quit', () => {
  const w = world({ release: '0.18' });
  refused(w, 'HTTP 429: Slow down');
  refused(w, 'HTTP 400: Bad request');
  w.look();
  const { groups, rateLimit } = w.service.triage(undefined, OPERATOR);
  const sentences = [expect.stringContaining('rate limit'), expect.stringContaining('quit without a result')];
  expect(rateLimit).toMatchObject({ cards: 1, givenUp: 1 });
  expect(groups.map(({ sentence }) => sentence)).toEqual(expect.arrayContaining(sentences));
  expect(alertsOf(w).map(({ title }) => title)).toEqual(expect.arrayContaining(sentences));
});

describe('a goal loop that spent its turns', () => {
  it.each([
    [['HTTP 402: Pay up', 'HTTP 402: Pay up', 'session_id: s1'], 'credentials', 'balance'],
    [['Working on it.', 'HTTP 401: Bad key'], 'credentials', 'key'],
    [['API call failed after 3 retries: HTTP 429: Slow down'], 'failures', 'rate_limit'],
    [['HTTP 402: Pay up', 'Back at work.'], 'failures', null],
    [['HTTP 402: Pay up', 'session_id: s1', 'Nearly there.'], 'failures', null],
    [['The test prints:', 'Error: HTTP 401', 'I cannot get past that HTTP 401.'], 'failures', null],
  ])('on %j is %s, %s', (lines, cause, fault) => {
    const w = world({ release: '0.20' });
    logQuietly(w.home, ended(w.board, ENDED, ending.goalTurnsSpent), lines);
    expect(w.look().blocked).toMatchObject([{ cause, fault }]);
  });

  it('is read from a full log too', () => {
    const w = world();
    w.board.log(ended(w.board, ENDED, ending.goalTurnsSpent), '❌ Non-retryable error (HTTP 401): HTTP 401: Bad key');
    expect(w.look().blocked).toMatchObject([{ cause: 'credentials', fault: 'key' }]);
  });

  it('still names the fault when its second block sends it to triage', () => {
    const w = world({ release: '0.20' });
    const second = { ...ending.goalTurnsSpent, event: 'block_loop_detected', status: 'triage' };
    logQuietly(w.home, ended(w.board, ENDED, second), ['HTTP 402: Pay up']);
    expect(w.look().blocked).toMatchObject([{ fault: 'balance', canUnblock: false }]);
  });

  it('is not what a worker’s own question is, whatever the log ends on', () => {
    const w = world({ release: '0.20' });
    logQuietly(w.home, ended(w.board, ENDED, ending.question('Which account?')), ['HTTP 402: Pay up']);
    expect(w.look().blocked).toMatchObject([{ cause: 'question' }]);
  });
});
