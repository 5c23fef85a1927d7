import { real, text, time, type Row } from '@/lib/hermes/cells';
import type { Reply, SessionTail, ToolCall, ToolResult } from './facts';
import { StepMemory } from './novelty';
import { decodeCalls } from './tool-calls';
import { decodeResult } from './tool-results';

const KEPT_REPLIES = { usual: 100, inLoop: 2000 };
/** Compaction copies a session's first few replies and its last. */
const KEPT_IDS = { first: 10, last: 400 };
/** Copies are written together, while a real reply takes a model call. */
const COPY_GAP_SECONDS = 0.05;
const SUMMARY = /^\s*\[CONTEXT (?:COMPACTION|SUMMARY)/;

/** What is kept of one conversation. It is given each row once, in order. */
export class Transcript {
  /** Replies of any kind, and those made since one that called no tool, which ends a turn. */
  readonly counts = { replies: 0, inTurn: 0, turnsEnded: 0 };
  lastNew: { at: number; replies: number } | null = null;
  private readonly memory = new StepMemory();
  private readonly firstIds = new Set<string>();
  private readonly lastIds = new Set<string>();
  /** Oldest first, without the open one. */
  private readonly replies: Reply[] = [];
  private open: { reply: Reply; results: (ToolResult | null)[] } | null = null;
  private loopLength = 0;
  private compactions = 0;
  private isCopying = false;
  private writtenAt = -Infinity;
  private newestAt: number | null = null;
  private steeredAt: number | null = null;

  add(row: Row): void {
    const at = time(row.timestamp) ?? 0;
    const writtenAt = real(row.timestamp) ?? at;
    const isWithLast = writtenAt - this.writtenAt < COPY_GAP_SECONDS;
    this.writtenAt = this.isCopying ? Math.max(this.writtenAt, writtenAt) : writtenAt;
    this.newestAt = Math.max(this.newestAt ?? 0, at);
    if (row.role === 'tool') return this.addResult(row);

    const calls = row.role === 'assistant' ? decodeCalls(row.calls) : [];
    const isSummary = SUMMARY.test(text(row.content) ?? '');
    if (isSummary) this.compactions += 1;
    // Some models give every call the same id, so an id alone does not prove a copy.
    const isCopy = calls[0] ? this.hasSeen(calls[0].id) : this.isCopying;
    this.isCopying = (isSummary && calls.length === 0) || (isWithLast && isCopy);
    if (this.isCopying) return;
    if (row.display_kind === 'steer') this.steeredAt = at;
    if (row.role === 'assistant') this.addReply(Number(row.id), at, calls);
  }

  facts(): Omit<SessionTail, 'children' | 'turns' | 'lastNew'> {
    const { open, counts, newestAt, steeredAt, compactions } = this;
    return {
      replies: [...this.replies, ...(open ? [open.reply] : [])].reverse(),
      hasReplied: counts.replies > 0,
      hasFinished: counts.replies > 0 && counts.inTurn === 0,
      pending: open?.reply.calls.filter((_, index) => open.reply.resultIds[index] === null) ?? [],
      ...{ newestAt, steeredAt, compactions },
    };
  }

  private hasSeen(id: string | null): boolean {
    return id !== null && (this.firstIds.has(id) || this.lastIds.has(id));
  }

  private addReply(id: number, at: number, calls: ToolCall[]): void {
    this.close();
    this.counts.replies += 1;
    this.counts.inTurn = calls.length > 0 ? this.counts.inTurn + 1 : 0;
    if (!calls[0]) return void (this.counts.turnsEnded += 1);
    if (calls[0].id !== null) (this.firstIds.size < KEPT_IDS.first ? this.firstIds : this.lastIds).add(calls[0].id);
    if (this.lastIds.size > KEPT_IDS.last) this.lastIds.delete(this.lastIds.values().next().value ?? '');
    const resultIds = calls.map(() => null);
    this.open = {
      reply: { id, at, calls, novelty: 'open', outcome: '', answer: '', hasFailed: false, isEcho: false, resultIds },
      results: [],
    };
  }

  /** Calls that came in one wrapper share an id, and so a result. */
  private addResult(row: Row): void {
    if (!this.open) return;
    const { reply, results } = this.open;
    const result = decodeResult(row.content);
    const resultIds = reply.calls.map(({ id }, index) => {
      const known = reply.resultIds[index] ?? null;
      if (known !== null || (id !== null && id !== text(row.tool_call_id))) return known;
      results[index] = result;
      return Number(row.id);
    });
    this.open.reply = { ...reply, resultIds };
    if (!resultIds.includes(null)) this.close();
  }

  /** A call whose result was never written is judged as if it had answered as before. */
  private close(): void {
    if (!this.open) return;
    const reply = { ...this.open.reply, ...this.memory.judge(this.open.reply.calls, this.open.results) };
    this.open = null;
    if (reply.novelty === 'new') {
      this.lastNew = { at: reply.at, replies: this.counts.replies };
      if (!reply.hasFailed && reply.calls.some(({ kind }) => kind === 'edit')) this.compactions = 0;
    }
    const isMovingOn =
      reply.novelty !== 'repeat' && this.replies.slice(-3).every(({ novelty }) => novelty !== 'repeat');
    this.loopLength = isMovingOn ? 0 : this.loopLength + 1;
    this.replies.push(reply);
    this.replies.splice(0, this.replies.length - Math.min(KEPT_REPLIES.inLoop, KEPT_REPLIES.usual + this.loopLength));
  }
}
