import { ending } from '@/lib/demo/sim-endings';
import { running } from '@/test/support/stories';
import { NOW, site } from '@/test/support/world';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { withBoard } from './file';
import { LiveBoardReader } from './live-board';

const whenRunning = (act) => (board, id, at) => board.row(id).status === 'running' && act(board, id, at);
const runOf = (board, id) => board.row(id).current_run_id;

const MOVES = {
  beat: whenRunning((board, id, at) => board.beat(id, at)),
  strayBeat: (board, id, at) => board.event(id, 'heartbeat', at),
  claim: (board, id, at) => board.row(id).status !== 'running' && board.claim(id, at),
  admit: whenRunning((board, id, at) => board.event(id, 'owner_admitted', at, { pid: at }, runOf(board, id))),
  lose: whenRunning((board, id, at) => board.end(id, at, ending.wedged)),
  ask: whenRunning((board, id, at) => board.end(id, at, ending.question('Which licence?'))),
  rename: (board, id, at) => board.set(id, { title: `Named at ${at}` }),
  link: (board, id, at) => board.card(`Child at ${at}`, at, { parents: [id] }),
  comment: (board, id, at) => board.comment(id, at, 'coder', `Seen at ${at}`),
};

it('sees the same cards by catching up as by reading afresh', () => {
  const move = fc.tuple(fc.constantFrom(...Object.keys(MOVES)), fc.nat(2));
  const play = (turns) => {
    const { board, folder } = site();
    const ids = [0, 1, 2].map(() => running(board, NOW));
    const read = (reader) => {
      const { cards, links } = withBoard(board.file, (connection) => reader.read(connection, now));
      return { cards, links };
    };
    const logs = { cards: folder, ofProfile: () => folder };
    const reader = new LiveBoardReader(logs);
    let now = NOW;
    for (const moves of [[], ...turns]) {
      for (const [name, card] of moves) MOVES[name](board, ids[card], ++now);
      expect(read(reader)).toEqual(read(new LiveBoardReader(logs)));
    }
  };
  const turns = fc.array(fc.array(move, { maxLength: 4 }), { minLength: 15, maxLength: 25 });
  fc.assert(fc.property(turns, play), { seed: 7, numRuns: 25, endOnFailure: true });
});
