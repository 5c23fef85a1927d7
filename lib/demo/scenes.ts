// The cards that the demo opens on: few enough troubles to take in at a glance.
import type { Cast } from './cast';
import type { SimBoard } from './sim-board';
import { ending } from './sim-endings';
import { swarm } from './sim-waves';
import type { Worker } from './workers';

const [MINUTE, HOUR] = [60, 3600];

export interface Stage {
  cast: Cast;
  board: SimBoard;
  now: number;
}

/** A run that began `age` minutes ago and has been silent for `silent` of them. */
export function running(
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
  const card = (title: string): string =>
    board.card(title, now - 6 * HOUR, { assignee: 'coder', tenant: 'payments', max_retries: 5 });
  const migration = card('Migrate invoices to the new ledger');
  cast.start(board, migration, now - 3 * HOUR, 143_000);
  board.beat(migration, now - 3 * HOUR, now - 2.6 * HOUR);
  board.end(migration, now - 1.55 * HOUR, ending.wedged);
  board.card('Switch billing reads to the new ledger', now - 6 * HOUR, { parents: [migration] });
  return [
    running(stage, migration, 85, 48, 212_000),
    running(stage, card('Make the checkout test pass'), 56, 0, 5_240_000, 'loops'),
  ];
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

export function rateLimit({ cast, board, now }: Stage): void {
  for (const offset of [0, 40]) {
    const id = cast.card(board, 'researcher', now - HOUR);
    for (const minutes of [19, 13, 7, 1]) {
      cast.start(board, id, now - minutes * MINUTE - offset - 15, 0);
      board.end(id, now - minutes * MINUTE - offset, ending.exit(75));
    }
  }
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
