// The cards that the demo opens on: one for each state that a real board can be in.
import type { Cast } from './cast';
import type { SimBoard } from './sim-board';
import { ending } from './sim-endings';
import { swarm } from './sim-waves';
import type { Worker } from './workers';

const [MINUTE, HOUR] = [60, 3600];

interface Stage {
  cast: Cast;
  board: SimBoard;
  now: number;
}

/** A run that began `age` minutes ago and has been silent for `silent` of them. */
function running(
  { cast, board, now }: Stage,
  id: string,
  age: number,
  silent: number,
  tokens: number,
  habit?: Worker['habit'],
): Worker {
  const session = cast.start(board, id, now - age * MINUTE, tokens);
  const lastBeatAt = now - silent * MINUTE - Math.floor(cast.random() * 40);
  if (silent < age) board.beat(id, now - age * MINUTE + 10, lastBeatAt);
  board.renewLease(id, now);
  const workedUntil = habit === 'hangs' ? now - 23 * MINUTE : lastBeatAt;
  const from = Math.max(now - age * MINUTE + 15, workedUntil - 55 * MINUTE);
  for (let at = from; at <= workedUntil; at += 20)
    cast.step(board, id, session, at, habit === 'loops' && at > from + 3 * MINUTE);
  board.log(
    id,
    habit === 'loops' ? '  ┊ $ npm test -- checkout  4.1s [exit 1]\n'.repeat(12) : '  ┊ read  README.md  0.1s',
  );
  return { habit, board, id, session, lastBeatAt, silentFrom: silent ? lastBeatAt : Infinity, finishAt: Infinity };
}

export function healthyRuns(stage: Stage, profiles: string[]): Worker[] {
  return profiles.map((profile, index) => {
    const age = 6 * (profiles.length - index) - 4;
    const id = stage.cast.card(stage.board, profile, stage.now - HOUR);
    return { ...running(stage, id, age, 0, age * 4100), finishAt: stage.now + (2 + 3 * index) * MINUTE };
  });
}

export function troubledRuns(stage: Stage): Worker[] {
  const { cast, board, now } = stage;
  const card = (title: string, assignee: string = 'coder'): string =>
    board.card(title, now - 6 * HOUR, { assignee, tenant: 'payments', max_retries: 5 });
  const migration = card('Migrate invoices to the new ledger');
  cast.start(board, migration, now - 3 * HOUR, 143_000);
  board.beat(migration, now - 3 * HOUR, now - 2.6 * HOUR);
  board.end(migration, now - 1.55 * HOUR, ending.wedged);
  board.card('Switch billing reads to the new ledger', now - 6 * HOUR, { parents: [migration] });
  return [
    running(stage, migration, 85, 48, 212_000),
    running(stage, card('Rebuild the search index'), 52, 17, 96_000),
    running(stage, card('Benchmark three image codecs', 'researcher'), 38, 38, 9_000),
    running(stage, card('Make the checkout test pass'), 56, 0, 5_240_000, 'loops'),
    running(stage, card('Summarise the support backlog', 'analyst'), 31, 0, 34_000, 'hangs'),
  ];
}

/** A card that waits for a dependency which is not there, and so is promoted and run again and again. */
export function rerunCard({ cast, board, now }: Stage): Worker {
  const id = board.card('Publish the usage report', now - HOUR, { assignee: 'coder', tenant: 'internal' });
  for (let minutes = 46; minutes > 1; minutes -= 5) {
    cast.start(board, id, now - minutes * MINUTE, cast.around(38_000));
    board.end(id, now - (minutes - 4) * MINUTE, ending.dependency('The export has not arrived.'));
  }
  return { ...running({ cast, board, now }, id, 1, 0, 9000), finishAt: now + 3 * MINUTE, isRerun: true };
}

export function rejectedKey({ cast, board, now }: Stage, cards: number): void {
  for (let index = 0; index < cards; index += 1) {
    const at = now - (26 - 3 * index) * MINUTE;
    const id = cast.card(board, 'analyst', at);
    cast.start(board, id, at, 0);
    board.log(id, '❌ Non-retryable error (HTTP 401): HTTP 401: the API key has been revoked');
    board.end(id, at + 20, ending.exit(78));
    board.giveUp(id, at + 20, { sticky: true, terminal_provider: true });
    if (index === 0) cast.card(board, 'writer', at, { parents: [id] });
  }
}

export function stoppedCards({ cast, board, now }: Stage): void {
  const tried = (title: string, assignee: string, at: number): string => {
    const id = board.card(title, at, { assignee, tenant: 'storefront' });
    cast.start(board, id, at, cast.around(40_000));
    board.beat(id, at, at + 9 * MINUTE);
    return id;
  };
  const asking = tried('Add a refund endpoint', 'coder', now - 2 * HOUR);
  board.end(asking, now - 110 * MINUTE, ending.question('Should a partial refund return the shipping fee too?'));
  board.card('Document refunds', now - 2 * HOUR, { assignee: 'writer', parents: [asking] });

  const failing = tried('Move avatars to object storage', 'coder', now - 5 * HOUR);
  board.end(failing, now - 290 * MINUTE, ending.exit(1));
  cast.start(board, failing, now - 289 * MINUTE, 31_000);
  board.end(failing, now - 282 * MINUTE, ending.exit(1));
  board.giveUp(failing, now - 282 * MINUTE);

  const looping = tried('Renew the staging certificate', 'coder', now - 9 * HOUR);
  const request = ending.question('I have no access to the DNS zone.', 'capability');
  board.end(looping, now - 8.8 * HOUR, { ...request, event: 'block_loop_detected', status: 'triage' });

  const guarded = cast.card(board, 'analyst', now - 31 * MINUTE);
  board.claim(guarded, now - 30 * MINUTE, { pid: null });
  board.end(guarded, now - 30 * MINUTE, ending.spawnFailed('provider check failed: 403 Forbidden'));
}

export function waitingCards({ cast, board, now }: Stage): void {
  board.card('Pick colours for the status page', now - 4 * HOUR, { assignee: 'designer' });
  board.card('Decide what to do about old exports', now - 7 * HOUR, { assignee: null });
  board.card('Rotate the signing keys', now - 8 * HOUR, { status: 'scheduled' });
  const linked = cast.card(board, 'reviewer', now - 3 * HOUR, { status: 'review' });
  board.set(linked, { assignee: 'maintainers' });
  const withPullRequest = cast.card(board, 'coder', now - 3 * HOUR);
  board.comment(withPullRequest, now - 2 * HOUR, 'coder', 'Opened https://github.com/example/shop/pull/412');
}

export function rateLimit({ cast, board, now }: Stage): void {
  for (const offset of [0, 40]) {
    const id = cast.card(board, 'researcher', now - HOUR);
    for (const minutes of [19, 13, 7, 1]) {
      cast.start(board, id, now - minutes * MINUTE - offset - 15, 0);
      board.end(id, now - minutes * MINUTE - offset, ending.exit(75));
    }
  }
}

export function gatewayHold({ cast, board, now }: Stage): void {
  const id = cast.card(board, 'researcher', now - 25 * MINUTE);
  const session = cast.start(board, id, now - 24 * MINUTE, 0);
  const state = cast.home.state('researcher');
  const admitted = { db: state.file, session_id: session, request_id: id, pid: process.pid };
  state.insert('session_admissions', { target_session_id: session, request_id: id, status: 'queued' });
  board.event(id, 'owner_admitted', now - 24 * MINUTE, admitted, board.row(id).current_run_id);
}

/** A board whose dispatcher stopped a while ago. */
export function stalledDispatcher({ cast, board, now }: Stage): void {
  const id = board.card('Compact last week’s logs', now - 2 * HOUR, { tenant: 'internal' });
  cast.start(board, id, now - 110 * MINUTE, 54_000);
  board.beat(id, now - 109 * MINUTE, now - 95 * MINUTE);
  board.renewLease(id, now - 45 * MINUTE);
  board.card('Verify the nightly backup', now - 40 * MINUTE, { tenant: 'internal' });
}

/** A swarm that is half done, with one worker going and one waiting for an answer. */
export function stalledSwarm(stage: Stage): Worker {
  const { cast, board, now } = stage;
  const titles = [
    'Compare fees',
    'Compare fraud tools',
    'Compare payout times',
    'Compare regional coverage',
    'Read each provider’s terms',
  ];
  const [first = '', second = '', third = '', asking = '', going = ''] = swarm(
    board,
    'choose a payment provider',
    now - 50 * MINUTE,
    titles,
    'researcher',
  ).workers;
  cast.start(board, third, now - 49 * MINUTE, 41_000);
  board.end(third, now - 43 * MINUTE, ending.exit(1));
  [first, second, third].forEach((id, index) => {
    cast.start(board, id, now - (49 - 4 * index) * MINUTE, cast.around(110_000));
    board.end(
      id,
      now - (33 - 7 * index) * MINUTE,
      ending.completed(cast.handoff(id), 'Two of the five providers meet the bar. The table is in the workspace.'),
    );
  });
  cast.start(board, asking, now - 30 * MINUTE, 62_000);
  board.end(asking, now - 16 * MINUTE, ending.question('Must we take payments in Brazil at launch?'));
  return running(stage, going, 12, 0, 58_000);
}
