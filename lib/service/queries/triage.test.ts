import { ending } from '@/lib/demo/sim-endings';
import { asking, attempt, ended, heldBy, rejectedKey } from '@/test/support/stories';
import { DAY, HOUR, NOW, OPERATOR, VIEWER, world } from '@/test/support/world';
import { describe, expect, it } from 'vitest';

const triage = (w, viewer = OPERATOR) => (w.look(), w.service.triage(undefined, viewer));

/** Before exit 78, a rejected key was booked as a protocol violation. */
function quietlyRejected(board, at, output = 'API call failed: AuthenticationError [HTTP 401]') {
  const id = attempt(board, ended(board, at - 100, ending.exit(0)), at, ending.exit(0));
  board.log(id, output);
  board.giveUp(id, at);
  return id;
}

describe('causes', () => {
  it('puts the three shapes of credential trouble in one group, across boards', () => {
    const w = world();
    const certain = rejectedKey(w.board, NOW - 50);
    const inLog = quietlyRejected(w.home.board('old', { release: '0.18' }), NOW - 50);
    const held = heldBy(w.board, NOW - 50, 'Permission denied');
    rejectedKey(w.board, NOW - 50, { assignee: 'writer' });
    const [group, other] = triage(w).groups;
    expect([group.key, other.key]).toEqual(['credentials:coder', 'credentials:writer']);
    expect(Object.fromEntries(group.cards.map(({ id, inferred }) => [id, inferred]))).toEqual({
      [certain]: false,
      [inLog]: true,
      [held]: true,
    });
    expect(group.cards.find(({ id }) => id === held).reason).toMatch(/will never start it, and cannot unblock it/);
  });

  it.each([
    ['Error: HTTP 403 Forbidden', 'key'],
    ['The model `large-9` does not exist', 'model'],
    ['[SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed', 'tls'],
  ])('reads "%s" as a %s fault', (output, fault) => {
    const w = world({ release: '0.20' });
    quietlyRejected(w.board, NOW - 50, `❌ API failed after 3 retries — ${output}`);
    expect(w.look().blocked[0]).toMatchObject({ cause: 'credentials', inferred: true, fault });
  });

  it('does not label a newer block with an old 401, or with a model that talks about one', () => {
    const w = world({ release: '0.20' });
    const id = quietlyRejected(w.board, NOW - HOUR);
    w.board.event(id, 'unblocked', NOW - 600);
    attempt(w.board, id, NOW - 50, ending.exit(1));
    w.board.log(id, '╭─ Hermes ─╮\nThe endpoint returned 401 in my test.\n╰──╯\nMemoryError in pid 401');
    w.board.giveUp(id, NOW - 50);
    expect(w.look().blocked[0].cause).toBe('failures');
  });

  it('releases leftover quota text without calling it a credential fault', () => {
    const w = world({ release: '0.20' });
    attempt(w.board, ended(w.board, NOW - 5 * HOUR, ending.exit(75)), NOW - 50, ending.stale);
    expect(w.look()).toMatchObject({
      blocked: [{ cause: 'guard', canUnblock: true }],
      waiting: [{ reason: 'blocker_auth' }],
    });
  });

  it('looks for a reason in the event, then the run, then a comment, and frees the rest only one by one', () => {
    const w = world();
    const fromRun = ended(w.board, NOW - 50, { ...ending.question('From the run?'), event: 'edited' });
    const fromComment = w.board.card('Commented', NOW - 50, { status: 'blocked' });
    w.board.comment(fromComment, NOW - 50, 'coder', 'BLOCKED: From a comment?');
    const bare = w.board.card('Bare', NOW - 50, { status: 'blocked' });
    const { groups } = triage(w);
    expect(Object.fromEntries(groups.flatMap(({ cards }) => cards).map(({ id, reason }) => [id, reason]))).toEqual({
      [fromRun]: 'From the run?',
      [fromComment]: 'From a comment?',
      [bare]: 'No reason is on record.',
    });
    expect(groups.find(({ cause }) => cause === 'unknown').allowsBulk).toBe(false);
  });

  it('lists a card that the block loop sent to triage, and cannot unblock it', async () => {
    const w = world();
    const id = ended(w.board, NOW - 50, {
      ...ending.question('Again?'),
      event: 'block_loop_detected',
      status: 'triage',
    });
    w.board.card('Only a draft', NOW, { status: 'triage' });
    expect(w.look().blocked).toMatchObject([{ id, cause: 'block_loop', canUnblock: false }]);
    expect(await w.unblock([id])).toMatchObject([{ ok: false }]);
  });
});

it('orders groups by the work behind them', () => {
  const w = world();
  [1, 2].forEach(() => rejectedKey(w.board, NOW - 50));
  [1, 2, 3].reduce((parent) => w.board.card('Behind', NOW, { parents: [parent] }), asking(w.board, NOW - 50));
  expect(triage(w).groups.map(({ cause, behind }) => [cause, behind])).toEqual([
    ['question', 3],
    ['credentials', 0],
  ]);
});

it('shows operators redacted evidence, and viewers none', async () => {
  const w = world();
  const id = rejectedKey(w.board, NOW - 50);
  expect(triage(w).groups[0].evidence).toEqual(['Error: HTTP 401: Incorrect API key provided: [redacted]']);
  const seen = [triage(w, VIEWER), w.look(), await w.service.card('default', id, VIEWER)];
  await w.unblock([id]);
  expect(JSON.stringify([...seen, w.service.audit(undefined, VIEWER)])).not.toMatch(/HTTP 401|sk-live/);
});

it('warns before the click about a guard and the block loop, then follows the held card', async () => {
  const w = world();
  const id = asking(w.board, NOW - 50, 'Merge it?', { block_recurrences: 1 });
  w.board.comment(id, NOW - HOUR, 'coder', 'https://github.com/example/shop/pull/7');
  const until = NOW - HOUR + DAY + 1;
  expect(triage(w).groups[0].cards[0].warnings).toEqual([
    { text: expect.stringContaining('pull request'), until },
    { text: expect.stringContaining('moves it to triage'), until: null },
  ]);
  await w.unblock([id]);
  expect(triage(w).recoveries).toMatchObject([{ cardId: id, progress: 'held', until }]);
});

it('does not blame a guard when an unblocked card waits for something else', async () => {
  const w = world();
  await w.unblock([asking(w.board, NOW - 50, 'Which licence?', { assignee: 'nobody' })]);
  expect(triage(w).recoveries).toMatchObject([{ progress: 'not_moving', sentence: expect.stringContaining('nobody') }]);
});

describe('trying one card', () => {
  async function tryOne() {
    const w = world();
    const [id] = [1, 2, 3].map(() => rejectedKey(w.board, NOW - 500));
    const state = w.home.state('coder');
    const progress = () => triage(w).groups[0].trial.progress;
    await w.unblock([id]);
    expect(progress()).toBe('queued');

    w.now += 30;
    w.board.claim(id, w.now);
    w.board.beat(id, w.now);
    const session = state.worker(id, w.now);
    state.insert('session_model_usage', {
      session_id: session,
      task: 'title_generation',
      api_call_count: 1,
      input_tokens: 300,
    });
    expect(progress(), 'a heartbeat and a side call prove nothing').toBe('claimed');
    return { w, id, state, session, progress };
  }

  it('is proven by a completed model call in the main session', async () => {
    const { state, session, progress } = await tryOne();
    state.spend(session, 9000);
    expect(progress()).toBe('proven');
  });

  it('shows the card blocked again when the key is still bad', async () => {
    const { w, id, progress } = await tryOne();
    w.now += 10;
    w.board.end(id, w.now, ending.exit(78));
    w.board.giveUp(id, w.now, { terminal_provider: true });
    expect(progress()).toBe('blocked_again');
  });
});

describe('an acknowledgement', () => {
  function acknowledged() {
    const w = world();
    rejectedKey(w.board, NOW - 50);
    w.service.acknowledge('default', { key: w.look().conditions[0].key, seconds: 600, name: 'on call' }, OPERATOR);
    return w;
  }

  const asSeen = (w) => {
    const [{ key, mark, acknowledged }] = w.look().conditions;
    return { key, seconds: 600, seen: { marks: { default: mark }, until: acknowledged?.until ?? null } };
  };
  const results = (w) =>
    w.monitor
      .board('default')
      .ledger.audit({})
      .map(({ result }) => result);

  it('is refused, and that is audited, if a card has joined since the person looked', () => {
    const w = world();
    rejectedKey(w.board, NOW - 50);
    const order = asSeen(w);
    rejectedKey(w.board, NOW);
    w.look();
    expect(() => w.service.acknowledge('default', order, OPERATOR)).toThrow(/changed.*2 cards stopped/);
    expect(() => w.service.acknowledge('default', asSeen(w), VIEWER)).toThrow('operator');
    expect([w.look().verdict, results(w)]).toEqual(['act', ['refused', 'refused']]);
    w.service.acknowledge('default', asSeen(w), OPERATOR);
    expect(w.look().verdict).toBe('watch');
  });

  it('leaves a board that the person was not shown', () => {
    const w = world();
    rejectedKey(w.board, NOW - 50);
    rejectedKey(w.home.board('second'), NOW);
    w.service.acknowledge('default', asSeen(w), OPERATOR);
    expect([w.look().verdict, w.look('second').verdict]).toEqual(['watch', 'act']);
  });

  it('names whoever was first, and is withdrawn only as it was seen', () => {
    const w = world();
    rejectedKey(w.board, NOW - 50);
    const order = asSeen(w);
    w.service.acknowledge('default', { ...order, name: 'on call' }, OPERATOR);
    expect(() => w.service.acknowledge('default', order, OPERATOR)).toThrow('on call (lead) has acknowledged it');
    const withdrawal = { ...asSeen(w), seconds: 0 };
    w.service.acknowledge('default', withdrawal, OPERATOR);
    expect(w.look().verdict).toBe('act');
    expect(() => w.service.acknowledge('default', withdrawal, OPERATOR)).toThrow('already ended');
  });

  it('turns act into watch until it expires, across a restart', () => {
    const w = acknowledged();
    w.shutDown();
    w.now = NOW + 599;
    expect(w.look()).toMatchObject({ verdict: 'watch', headline: expect.stringContaining('on call (lead)') });
    w.now += 1;
    expect(w.look().verdict).toBe('act');
  });

  it('does not cover a card that stops later, and is not a viewer’s to give', () => {
    const w = acknowledged();
    rejectedKey(w.board, NOW);
    const { verdict, conditions } = w.look();
    expect(verdict).toBe('act');
    expect(() => w.service.acknowledge('default', { key: conditions[0].key, seconds: 60 }, VIEWER)).toThrow('operator');
  });
});
