import type { Cast } from './cast';
import type { SimBoard } from './sim-board';
import { ending, type SimEnding } from './sim-endings';
import { decompose } from './sim-waves';

const [MINUTE, HOUR, DAY] = [60, 3600, 86400];
const DAYS = 35;

/** Each way to lose a run: its share of attempts, how long the worker beat, and how long it was then silent. */
const MISHAPS: [share: number, how: SimEnding, worked: number, silent: number][] = [
  [0.05, ending.wedged, 25 * MINUTE, 62 * MINUTE],
  [0.01, ending.stale, 3 * HOUR, HOUR],
  [0.05, ending.exit(75), 3 * MINUTE, 0],
  [0.025, ending.exit(1), 9 * MINUTE, 0],
  [0.015, ending.exit(0), 14 * MINUTE, 0],
  [0.015, ending.timedOut, HOUR, 0],
];

function attempt(cast: Cast, board: SimBoard, id: string, at: number, mishap: (typeof MISHAPS)[number]): number {
  const [, how, worked, silent] = mishap;
  cast.start(board, id, at, cast.around(Math.min(worked, HOUR) * 70));
  board.beat(id, at + MINUTE, at + worked, 2 * MINUTE);
  board.end(id, at + worked + silent, how);
  return at + worked + silent + 5 * MINUTE;
}

function finish(cast: Cast, board: SimBoard, id: string, at: number, subagents: number = 0): number {
  const endedAt = at + Math.min(HOUR, 3 * MINUTE + cast.around(14 * MINUTE));
  const session = cast.start(board, id, at, cast.around(68_000), subagents);
  board.beat(id, at + MINUTE, endedAt, 2 * MINUTE);
  board.end(
    id,
    endedAt,
    ending.completed({ ...cast.handoff(id), worker_session_id: session }, 'The work is in its workspace.'),
  );
  return endedAt;
}

function decomposition(cast: Cast, board: SimBoard, at: number): void {
  const root = board.card(
    `Choose ${cast.pick(['a queue for background jobs', 'a search engine', 'an email provider', 'a feature-flag service', 'a log store', 'a CDN'])}`,
    at,
    { assignee: 'researcher' },
  );
  const parts = decompose(board, root, at, [
    'Compare throughput',
    'Compare delivery guarantees',
    'Compare running costs',
  ]);
  finish(cast, board, root, Math.max(...parts.map((id) => finish(cast, board, id, at))) + MINUTE);
}

/** Weeks of finished cards, busier by day than by night, up to a few hours ago. */
export function writePast(cast: Cast, board: SimBoard, profiles: string[], cardsADay: number, now: number): void {
  for (let at = now - DAYS * DAY; at < now - 3 * HOUR; at += cast.around(DAY / cardsADay / 1.4)) {
    const date = new Date(at * 1000);
    const isOffHours = date.getHours() < 7 || date.getDay() % 6 === 0;
    if (isOffHours && cast.random() < 0.6) continue;

    const profile = cast.pick(profiles);
    const id = cast.card(board, profile, at);
    const mishap = MISHAPS.find(
      ([share, , worked, silent]) => at + worked + silent < now - 2 * HOUR && cast.random() < share,
    );
    const subagents = profile === 'researcher' ? cast.pick([0, 0, 0, 0, 0, 2, 3, 4, 3, 12]) : 0;
    finish(cast, board, id, mishap ? attempt(cast, board, id, at, mishap) : at, subagents);
    if (profile === 'researcher' && at < now - DAY && cast.random() < 0.03) decomposition(cast, board, at);
  }
}

/** A card that was lost again and again, two that changed one file at the same time, and three that needed more time. */
export function writeCautionaryTales(cast: Cast, board: SimBoard, now: number): void {
  let at = now - 17 * HOUR;
  const id = board.card('Upgrade the PDF renderer', at, { tenant: 'internal', max_retries: 10 });
  for (const worked of [41, 48, 37, 52, 44])
    at = attempt(cast, board, id, at, [1, ending.wedged, worked * MINUTE, HOUR]);
  board.comment(id, at, 'operator', 'The install step waits for a prompt. Pass --yes.');
  finish(cast, board, id, at);

  for (const [title, assignee] of [
    ['Add VAT to receipts', 'coder'],
    ['Reword the receipt footer', 'writer'],
  ] as const) {
    const twin = board.card(title, now - 6 * HOUR, { assignee, tenant: 'payments' });
    cast.start(board, twin, now - 6 * HOUR, 61_000);
    board.beat(twin, now - 6 * HOUR, now - 5.5 * HOUR);
    board.end(twin, now - 5.5 * HOUR, ending.completed({ changed_files: ['src/receipts/template.tsx'] }));
  }

  for (const [index, month] of ['January', 'February', 'March'].entries()) {
    const from = now - (11 - 2 * index) * HOUR;
    const slow = board.card(`Reconcile the refunds of ${month}`, from, { assignee: 'analyst', tenant: 'payments' });
    const again = attempt(cast, board, slow, from, [1, ending.timedOut, HOUR, 0]);
    cast.start(board, slow, again, 190_000);
    board.beat(slow, again, again + 50 * MINUTE, 2 * MINUTE);
    board.end(slow, again + 50 * MINUTE, ending.completed({ verification: ['The totals match the ledger'] }));
  }
}

export function writeChats(cast: Cast, now: number): void {
  const state = cast.home.state('default');
  for (let day = 1; day <= DAYS; day += 1) {
    state.spend(state.session(now - day * DAY, 'A question.', { source: 'cli' }), cast.around(16_000));
  }
}
