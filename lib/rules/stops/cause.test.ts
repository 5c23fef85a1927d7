import { ending } from '@/lib/demo/sim-endings';
import { ended, heldBy, rejectedKey } from '@/test/support/stories';
import { NOW, OPERATOR, VIEWER, world } from '@/test/support/world';
import { describe, expect, it } from 'vitest';

const refusal = (code, text) =>
  `⚠️  Attempt 1/3 failed: HTTP ${code}: ${text}\n❌ Non-retryable client error (HTTP ${code}). Aborting.`;
const speech = (text) => ` ─  ☤ Hermes  ─────\n${text}\n ─────────────`;

function gaveUp(w, output, code = 1) {
  const id = ended(w.board, NOW - 50, ending.exit(code));
  w.board.log(id, output);
  w.board.giveUp(id, NOW - 50);
  return id;
}

it('gives the key, the model, TLS, the login and the balance each a group and a remedy', () => {
  const w = world();
  const logs = [
    refusal(401, 'Bad key'),
    refusal(404, 'The model x does not exist'),
    '❌ API failed after 3 retries — certificate verify failed',
    'No Codex credentials\nstored.',
    refusal(402, 'Pay up'),
  ];
  logs.forEach((output) => gaveUp(w, output));
  w.look();
  const { groups } = w.service.triage(undefined, OPERATOR);
  expect(groups.map(({ cards }) => cards[0].fault).sort()).toEqual(['balance', 'key', 'login', 'model', 'tls']);
  expect(new Set(groups.map(({ fix }) => fix)).size).toBe(5);
  expect(groups.every(({ allowsBulk, inferred }) => allowsBulk && inferred)).toBe(true);
});

it.each([
  ['a model that imitates Hermes', speech(refusal(401, 'Bad key'))],
  ['a model that speaks of a login', speech('No Codex credentials stored.')],
  ['a tool’s line', '  ┊ $ curl api  Error: HTTP 403 Forbidden'],
  ['an attempt that a fallback got past', '⚠️  Attempt 1/3 failed: HTTP 401: Bad key\n  ┊ read notes.md'],
  ['a limit that resets', refusal(402, 'Your limit resets at noon')],
])('does not blame credentials for %s', (_, output) => {
  const w = world();
  gaveUp(w, output);
  expect(w.look().blocked).toMatchObject([{ cause: 'failures' }]);
});

it.each([
  ['0.23', 'protocol'],
  ['0.20', 'credentials'],
])('on %s, exit 0 with a 401 in the log is %s', (release, cause) => {
  const w = world({ release });
  gaveUp(w, refusal(401, 'Bad key'), 0);
  expect(w.look().blocked).toMatchObject([{ cause }]);
});

it.each([
  'The sandbox returns HTTP 403. Use the live account.',
  'The Invoice model does not exist here.',
  'I have no API key for the mailer.',
])('keeps “%s” a question, out of any bulk unblock', (reason) => {
  const w = world();
  ended(w.board, NOW - 50, ending.question(reason, null));
  w.look();
  expect(w.service.triage(undefined, OPERATOR).groups).toMatchObject([
    { cause: 'question', allowsBulk: false, cards: [{ reason }] },
  ]);
});

it.each([
  ['workspace: git failed on branch fix-403-forbidden', 'guard'],
  ['PR acceptance auth: check gh authentication failed', 'guard'],
  ['provider check failed: 403 Forbidden', 'credentials'],
])('a card held on “%s” is %s', (error, cause) => {
  const w = world();
  heldBy(w.board, NOW - 50, error);
  expect(w.look().blocked).toMatchObject([{ cause }]);
});

it('keeps exit 78 as the cause when someone labels the block', () => {
  const w = world();
  w.board.event(rejectedKey(w.board, NOW - 50), 'blocked', NOW, {
    kind: 'needs_input',
    reason: 'Look.',
    classified_in_place: true,
  });
  expect(w.look().blocked).toMatchObject([{ cause: 'credentials', inferred: false }]);
});

it.each([
  [402, 'act', [{ fault: 'balance', canUnblock: false }]],
  [429, 'ok', []],
])('exit 75 with HTTP %i in the log is %s', (code, verdict, blocked) => {
  const w = world();
  w.board.log(ended(w.board, NOW - 50, ending.exit(75)), refusal(code, 'No'));
  expect(w.look()).toMatchObject({ verdict, blocked });
});

it('shows an operator, and no viewer, the last error line of the run’s log', () => {
  const w = world();
  gaveUp(w, 'Error: Unknown skill(s): lint');
  w.look();
  const evidenceFor = (viewer) => w.service.triage(undefined, viewer).groups[0].evidence;
  expect([evidenceFor(OPERATOR).at(-1), evidenceFor(VIEWER)]).toEqual(['Error: Unknown skill(s): lint', []]);
});

it('keeps the cause of a run of 0.20 when Hermes is upgraded', () => {
  const w = world({ release: '0.20' });
  gaveUp(w, refusal(401, 'Bad key'), 0);
  w.board.db.exec('ALTER TABLE tasks ADD worker_started_at INTEGER');
  expect(w.look().blocked).toMatchObject([{ cause: 'credentials', fault: 'key' }]);
});

describe('a card that blocks with children', () => {
  function split(w, how, childAt = NOW - 60) {
    const id = ended(w.board, NOW - 50, how);
    return [id, w.board.card('A part', childAt, { parents: [id], created_by: 'coder' })];
  }

  it('is in a deadlock while it waits for those that it made', () => {
    const w = world();
    const [, child] = split(w, ending.waitWithNoParent('Waiting for the parts.'));
    expect(w.look()).toMatchObject({
      headline: expect.stringContaining('deadlock'),
      blocked: [{ cause: 'deadlock', waitsFor: [child] }],
    });
    expect(w.service.triage(undefined, OPERATOR).groups).toMatchObject([{ allowsBulk: false }]);
    w.board.run('DELETE FROM task_links');
    expect(w.look().blocked).toMatchObject([{ cause: 'question' }]);
  });

  it.each([
    ['asks something', ending.question('Which licence?'), NOW - 60],
    ['waits, and had its children before it ran', ending.waitWithNoParent('Waiting for the vendor.'), NOW - 81],
  ])('has a question if it %s', (_, how, childAt) => {
    const w = world();
    split(w, how, childAt);
    expect(w.look().blocked).toMatchObject([{ cause: 'question' }]);
  });
});
