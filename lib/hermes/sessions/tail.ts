import { integer, json, type Row } from '@/lib/hermes/cells';
import type { Connection } from '@/lib/hermes/connection';
import type { SessionTail } from './facts';
import type { Slice } from './slice';
import { Transcript } from './transcript';
import { kinship } from './usage';

const MAX_CHILDREN = 20;
const MAX_DEPTH = 3;
const MAX_CONTINUATIONS = 200;
/** Finding a session and its children takes about as long as reading this many rows. */
const ROWS_A_VISIT = 3;

const SELECT_SESSION = `SELECT id, model_config, end_reason, ended_at, api_call_count,
  input_tokens + output_tokens + coalesce(cache_read_tokens, 0) + coalesce(cache_write_tokens, 0) AS tokens FROM {sessions}`;

function childrenOf(state: Connection, parent: Row, kind: ReturnType<typeof kinship>): Row[] {
  const sql = `${SELECT_SESSION} WHERE parent_session_id = ? ORDER BY rowid DESC LIMIT 200`;
  return state.all(sql, parent.id).filter((child) => kinship(parent, child) === kind);
}

/** Compaction can carry a conversation on in a new session. Oldest first. */
function chainOf(state: Connection, first: Row): Row[] {
  const chain = [first];
  for (let last = first; last.end_reason === 'compression' && chain.length <= MAX_CONTINUATIONS;) {
    const [next] = childrenOf(state, last, 'continuation');
    if (!next) break;
    chain.push((last = next));
  }
  return chain;
}

function totalOf(chain: Row[], column: string): number | null {
  const known = chain.flatMap((session) => integer(session[column]) ?? []);
  return known.length > 0 ? known.reduce((sum, value) => sum + value) : null;
}

/** Follows one conversation and its subagents. Each row is read once, those that compaction has retired included. */
export class TailReader {
  private transcript = new Transcript();
  private children = new Map<string, TailReader>();
  /** Which session of the chain is being read, the id up to which its rows are listed, and those not yet read. */
  private place = { hop: 0, listedTo: 0, unread: [] as number[] };
  /** The counts as of the last read, and the tokens used up to the last new step. */
  private measured = { replies: 0, tokens: 0, tokensAtNew: 0 };

  /** With `rows`, it begins that far from the end. */
  constructor(
    readonly rootId: string,
    private readonly rows: number = Infinity,
    private readonly depth: number = 0,
  ) {}

  /** Null if the session is gone, and `behind` if the slice ran out first. */
  read(slice: Slice): SessionTail | 'behind' | null {
    slice.left -= ROWS_A_VISIT;
    const root = slice.state.get(`${SELECT_SESSION} WHERE id = ?`, this.rootId);
    if (!root) return null;
    const chain = chainOf(slice.state, root);
    if (slice.newestId < this.place.listedTo || chain.length <= this.place.hop) this.forget();
    if (!this.readRows(slice, chain)) return 'behind';
    const latest = chain.at(-1) ?? root;
    const children = this.readChildren(slice, latest);
    if (!children) return 'behind';
    return {
      ...this.transcript.facts(),
      lastNew: this.lastNew(totalOf(chain, 'tokens')),
      turns: this.turns(latest, totalOf(chain, 'api_call_count')),
      children,
    };
  }

  /** The file has been put back to an earlier state. */
  private forget(): void {
    this.transcript = new Transcript();
    this.place = { hop: 0, listedTo: 0, unread: [] };
    this.measured = { replies: 0, tokens: 0, tokensAtNew: 0 };
  }

  private readRows(slice: Slice, chain: Row[]): boolean {
    if (this.rows < Infinity) this.place.hop = Math.max(this.place.hop, chain.length - 2);
    for (;;) {
      const { place } = this;
      const added = slice.idsOf(String(chain[place.hop]?.id), place.listedTo, this.rows);
      place.unread = added.concat(place.unread);
      place.listedTo = slice.newestId;
      for (let id = place.unread.at(-1); id !== undefined; id = place.unread.at(-1)) {
        const row = slice.message(id);
        place.unread.pop();
        if (row) this.transcript.add(row);
        if (slice.left <= 0 && place.unread.length > 0) return false;
      }
      if (place.hop === chain.length - 1) return true;
      this.place = { hop: place.hop + 1, listedTo: 0, unread: [] };
    }
  }

  private readChildren(slice: Slice, parent: Row): SessionTail[] | null {
    const open = (this.depth < MAX_DEPTH ? childrenOf(slice.state, parent, 'subagent') : [])
      .filter((child) => chainOf(slice.state, child).at(-1)?.ended_at === null)
      .slice(0, MAX_CHILDREN)
      .map(({ id }) => this.children.get(String(id)) ?? new TailReader(String(id), this.rows, this.depth + 1));
    this.children = new Map(open.map((reader) => [reader.rootId, reader]));
    const tails: SessionTail[] = [];
    for (const reader of open) {
      const tail = reader.read(slice);
      if (tail === 'behind') return null;
      if (tail) tails.push(tail);
    }
    return tails;
  }

  /** Hermes keeps only a session's total, so what was used between two reads is shared evenly among the replies between. */
  private lastNew(tokens: number | null): SessionTail['lastNew'] {
    const { lastNew, counts } = this.transcript;
    const { measured } = this;
    if (!lastNew || !tokens) return lastNew && { at: lastNew.at, tokensSince: null };
    if (lastNew.replies >= measured.replies) {
      const share =
        lastNew.replies === counts.replies
          ? 1
          : (lastNew.replies - measured.replies) / (counts.replies - measured.replies);
      measured.tokensAtNew = measured.tokens + (tokens - measured.tokens) * share;
    }
    Object.assign(measured, { replies: counts.replies, tokens });
    return { at: lastNew.at, tokensSince: Math.max(0, Math.round(tokens - measured.tokensAtNew)) };
  }

  /** The allowance starts anew with each turn, and a goal-mode worker takes several. */
  private turns(session: Row, calls: number | null): SessionTail['turns'] {
    const limit = integer(json(session.model_config).max_iterations);
    const { turnsEnded, inTurn } = this.transcript.counts;
    const used = turnsEnded > 0 ? inTurn : calls;
    return limit && used !== null && used <= limit ? { used, limit } : null;
  }
}
