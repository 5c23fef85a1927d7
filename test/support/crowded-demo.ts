// The demo on a very bad night, with a card in every state that a real board can be in.
import { createDemo } from '@/lib/demo/demo';
import { running } from '@/lib/demo/scenes';
import { ending } from '@/lib/demo/sim-endings';
import { unixNow } from '@/lib/monitor/clock';
import { join } from 'node:path';

const [MINUTE, HOUR] = [60, 3600];

/** A card that waits for a dependency which is not there, and so is promoted and run again and again. */
function rerunCard({ cast, board, now }) {
  const id = board.card('Publish the usage report', now - HOUR, { assignee: 'coder', tenant: 'internal' });
  for (let minutes = 46; minutes > 1; minutes -= 5) {
    cast.start(board, id, now - minutes * MINUTE, cast.around(38_000));
    board.end(id, now - (minutes - 4) * MINUTE, ending.dependency('The export has not arrived.'));
  }
  return { ...running({ cast, board, now }, id, 1, 0, 9000), finishAt: now + 3 * MINUTE, isRerun: true };
}

function stoppedCards({ cast, board, now }) {
  const tried = (title, assignee, at) => {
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

function waitingCards({ cast, board, now }) {
  board.card('Pick colours for the status page', now - 4 * HOUR, { assignee: 'designer' });
  board.card('Decide what to do about old exports', now - 7 * HOUR, { assignee: null });
  board.card('Rotate the signing keys', now - 8 * HOUR, { status: 'scheduled' });
  const linked = cast.card(board, 'reviewer', now - 3 * HOUR, { status: 'review' });
  board.set(linked, { assignee: 'maintainers' });
  const withPullRequest = cast.card(board, 'coder', now - 3 * HOUR);
  board.comment(withPullRequest, now - 2 * HOUR, 'coder', 'Opened https://github.com/example/shop/pull/412');
}

function gatewayHold({ cast, board, now }) {
  const id = cast.card(board, 'researcher', now - 25 * MINUTE);
  const session = cast.start(board, id, now - 24 * MINUTE, 0);
  const state = cast.home.state('researcher');
  const admitted = { db: state.file, session_id: session, request_id: id, pid: process.pid };
  state.insert('session_admissions', { target_session_id: session, request_id: id, status: 'queued' });
  board.event(id, 'owner_admitted', now - 24 * MINUTE, admitted, board.row(id).current_run_id);
}

/** A board whose dispatcher stopped a while ago. */
function stalledDispatcher({ cast, board, now }) {
  const id = board.card('Compact last week’s logs', now - 2 * HOUR, { tenant: 'internal' });
  cast.start(board, id, now - 110 * MINUTE, 54_000);
  board.beat(id, now - 109 * MINUTE, now - 95 * MINUTE);
  board.renewLease(id, now - 45 * MINUTE);
  board.card('Verify the nightly backup', now - 40 * MINUTE, { tenant: 'internal' });
}

export const crowdedDemo = (root, now) =>
  createDemo(root, now, ({ platform, research, nightly }) => {
    stoppedCards(platform);
    waitingCards(platform);
    gatewayHold(research);
    stalledDispatcher(nightly);
    const card = (title, assignee) => platform.board.card(title, now - 6 * HOUR, { assignee, max_retries: 5 });
    return [
      rerunCard(platform),
      running(platform, card('Rebuild the search index', 'coder'), 52, 17, 96_000),
      running(platform, card('Benchmark three image codecs', 'researcher'), 38, 38, 9_000),
      running(platform, card('Summarise the support backlog', 'analyst'), 31, 0, 34_000, 'hangs'),
    ];
  });

/** Serves it as a home like any other, and keeps its workers going until the site is removed. */
export function serveCrowded(site) {
  const root = join(site.folder, 'crowded');
  const demo = crowdedDemo(root, unixNow());
  const timer = setInterval(() => demo.step(unixNow()), 2000);
  site.beforeRemoval.push(() => clearInterval(timer), demo.close);
  site.settings({ budget: { usd: 600, day_usd: 500 } });
  return site.serve(['--home', root]);
}
