// Card states that many tests need.
import { ending } from '@/lib/demo/sim-endings';

/** A live worker that began `age` seconds ago and last beat `silent` seconds ago; null if it never did. */
export function running(board, now, { age = 600, silent = 0, title = 'A running card', claimer = {}, ...cells } = {}) {
  const id = board.card(title, now - age, cells);
  board.claim(id, now - age, claimer);
  if (silent !== null) board.beat(id, now - silent);
  board.renewLease(id, now);
  return id;
}

/** One more run of a card, which lasted `seconds` and ended at `at`. */
export function attempt(board, id, at, how, seconds = 30) {
  board.claim(id, at - seconds);
  board.end(id, at, how);
  return id;
}

export function ended(board, at, how, { seconds = 30, title = 'An ended card', ...cells } = {}) {
  return attempt(board, board.card(title, at - seconds, cells), at, how, seconds);
}

export function rejectedKey(board, at, cells = {}) {
  const id = ended(board, at, ending.exit(78), { title: 'Stopped by a key', ...cells });
  board.log(id, 'Error: HTTP 401: Incorrect API key provided: sk-live-1234567890abcdef');
  board.giveUp(id, at, { sticky: true, terminal_provider: true });
  return id;
}

export function asking(board, at, question = 'Which licence?', cells = {}) {
  return ended(board, at, ending.question(question), { title: 'Has a question', ...cells });
}

/** A ready card that `blocker_auth` holds. */
export function heldBy(board, at, error, cells = {}) {
  return ended(board, at, ending.spawnFailed(error), { title: 'Held in ready', ...cells });
}

/** An ended run with a session that used this many tokens. */
export function paidRun(
  { home, board },
  at,
  how,
  tokens,
  { model = undefined, id = undefined, seconds = 600, ...cells } = {},
) {
  const card = id ? attempt(board, id, at, how, seconds) : ended(board, at, how, { seconds, ...cells });
  const state = home.state(board.row(card).assignee);
  const session = state.worker(card, at - seconds + 5);
  if (tokens) state.spend(session, tokens, model);
  return { id: card, session, state };
}

/** A running card whose worker has made one call a dozen times, or a dozen different ones, for `usd` dollars. A sure loop has fifty. */
export function calling({ home, board }, now, { isLooping = true, isSure = false, usd = 1, ...options } = {}) {
  const id = options.id ?? running(board, now, options);
  const state = home.state(board.row(id).assignee);
  const session = state.worker(id, now - (options.age ?? 600));
  for (let ago = isSure ? 49 : 11; ago >= 0; ago -= 1)
    state.call(session, now - Math.min(ago, options.age ?? 600), 'terminal', {
      command: `make ${isLooping ? 'test' : ago}`,
    });
  state.spend(session, usd * 250_000);
  return { id, state, session };
}
