import type { SimBoard } from '@/lib/demo/sim-board';
import { ending, type SimEnding } from '@/lib/demo/sim-endings';
import { comeToGate } from '@/lib/demo/sim-gate';
import { SimHome } from '@/lib/demo/sim-home';
import { unixNow } from '@/lib/monitor/clock';
import { randomLcg } from 'd3-random';
import { join } from 'node:path';

export interface Size {
  cards: number;
  events: number;
}

export interface BenchHome {
  folder: string;
  home: SimHome;
  board: SimBoard;
  running: string[];
  /** The card with 10,000 events. */
  longCard: string;
}

const [RUNNING, BLOCKED, WAITING] = [50, 25, 50];
/** One card in this many is the root of a decomposition into three. */
const CARDS_A_WAVE = 9;
const LONG_CARD_EVENTS = 10_000;
const HISTORY_SECONDS = 89 * 86400;
/** With these, 20,000 cards make a `state.db` of 1 GB. */
const SYSTEM_PROMPT = 'x'.repeat(12_000);
const TRANSCRIPT = 'x'.repeat(36_000);
const LOSSES = [ending.wedged, ending.stale, ending.exit(1), ending.exit(75)];

/** Ninety days of work in Hermes 0.19's schema. Every run has a session, and one card in ten lost a run first. */
export function generateHome(folder: string, size: Size): BenchHome {
  const home = new SimHome(join(folder, 'home'), ['coder']);
  home.configure({ max_in_progress: RUNNING });
  const board = home.board('default', { release: '0.18' });
  const state = home.state('coder');
  const random = randomLcg(1);
  const now = unixNow();
  const times = <Item>(count: number, make: (index: number) => Item): Item[] =>
    Array.from({ length: count }, (_, index) => make(index));

  const card = (index: number, at: number, parents: string[] = []): string =>
    board.card(`Move the ${index}th report of the billing service to the new schema`, at, {
      body: 'Keep the old columns until the next release. '.repeat(10),
      tenant: `team-${index % 5}`,
      parents,
    });
  const work = (id: string, at: number, beats: number, how?: SimEnding): string => {
    board.claim(id, at);
    board.beat(id, at + 60, at + 60 * beats);
    const session = state.worker(id, at + 5, { system_prompt: SYSTEM_PROMPT });
    state.insert('messages', { session_id: session, role: 'assistant', content: TRANSCRIPT, timestamp: at + 9 });
    state.spend(session, 50_000 + Math.floor(random() * 200_000));
    if (how) board.end(id, at + 60 * beats + 30, how);
    return id;
  };

  const made = { running: [] as string[], longCard: '' };
  home.together(() => {
    const done = size.cards - RUNNING - BLOCKED - WAITING - 1;
    const longStart = now - HISTORY_SECONDS;
    made.longCard = work(card(0, longStart), longStart, LONG_CARD_EVENTS - 4, ending.completed());
    const eventsSoFar = (): number => Number(board.all('SELECT max(id) AS id FROM task_events')[0]?.id);
    const liveEvents = RUNNING * 43 + BLOCKED * 9 + WAITING;
    const recent: string[] = [];
    times(done, (index) => {
      const at = Math.floor(now - 7200 - (HISTORY_SECONDS * (done - index)) / done);
      const parts = index % CARDS_A_WAVE === 0 ? recent.splice(0).slice(-3) : [];
      const id = card(index, at, parts);
      if (parts.length > 0) board.event(id, 'decomposed', at, { child_ids: parts });
      recent.push(id);
      if (index % 10 === 0) work(id, at, 5, LOSSES[(index / 10) % LOSSES.length]);
      const beats = Math.round((size.events - liveEvents - eventsSoFar()) / (done - index)) - 3;
      work(id, at + 600, beats, ending.completed({ changed_files: [`src/report-${index}.ts`], verification: 'tests' }));
    });
    times(BLOCKED, (index) => work(card(index, now - 3600), now - 3600, 5, ending.question('Which region?')));
    made.running = times(RUNNING, (index) => work(card(index, now - 2400), now - 2400, 40));
    for (const id of made.running) comeToGate(home.root, board.slug, board, id, now);
    times(WAITING, (index) => card(index, now - 600, made.running.slice(index, index + (index % 2))));
  });
  for (const { db } of [board, state]) db.pragma('wal_checkpoint(TRUNCATE)');
  return { folder, home, board, ...made };
}
