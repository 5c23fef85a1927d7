import type { Reply, ToolCall, ToolResult } from './facts';

/** How many steps back a step is still known. */
const MEMORY = 80;
/** A batch takes at most this many steps for each of its items. */
const BATCH_STEPS = 4;
/** After this many different steps in a row with one answer, more of them are not news. */
const ECHOES = 40;
const UNSEEN: ToolResult = { signature: '', failure: null, form: 'long' };

/** The keys of the last few steps, each with what was noted about it. */
class Recent<Note> {
  private newer = new Map<string, Note>();
  private older = new Map<string, Note>();

  get(key: string): Note | undefined {
    return this.newer.get(key) ?? this.older.get(key);
  }

  set(key: string, note: Note): void {
    this.newer.set(key, note);
  }

  forgetOlder(): void {
    [this.older, this.newer] = [this.newer, new Map()];
  }
}

/** Tells a session's new steps from its repeats. A step is a reply with its results. */
export class StepMemory {
  private steps = 0;
  private echoes = { answer: '', count: 0 };
  private wasSleep = false;
  private readonly seenAt = new Recent<number>();
  private readonly answers = new Recent<ToolResult>();

  /** A result is null where Hermes left a stub. */
  judge(
    calls: ToolCall[],
    given: (ToolResult | null)[],
  ): Pick<Reply, 'novelty' | 'outcome' | 'answer' | 'hasFailed' | 'isEcho'> {
    const results = calls.map(({ signature }, index) => given[index] ?? this.answers.get(signature) ?? UNSEEN);
    const facts = {
      outcome: results.map(({ signature, failure }) => failure ?? signature).join(),
      answer: results.map(({ signature }) => signature).join(),
      hasFailed: results.some(({ failure }) => failure !== null),
    };
    if (this.isWaiting(calls)) return { ...facts, novelty: 'waiting', isEcho: false };
    this.steps += 1;
    if (this.steps % MEMORY === 0) for (const recent of [this.seenAt, this.answers]) recent.forgetOlder();
    const pairs = calls.map((call, index) => ({ call, result: results[index] ?? UNSEEN }));
    const found = pairs.flatMap(({ call, result }) => (call.kind === 'poll' ? [] : this.recall(call, result)));
    const isKnown = found.every((one) => one === 'known');
    const canEcho = !isKnown && !found.includes('batch') && calls.every(({ kind }) => kind !== 'edit');
    const count = canEcho ? 1 + (facts.answer === this.echoes.answer ? this.echoes.count : 0) : 0;
    this.echoes = { answer: facts.answer, count };
    const isEcho = count > ECHOES;
    for (const { call, result } of pairs) {
      this.answers.set(call.signature, result);
      for (const key of keysOf(call, result)) this.seenAt.set(key, this.steps);
    }
    return { ...facts, novelty: isKnown || isEcho ? 'repeat' : 'new', isEcho };
  }

  /** A pause between other steps is part of waiting. One pause after another is a step like any other. */
  private isWaiting(calls: ToolCall[]): boolean {
    const { wasSleep } = this;
    this.wasSleep = calls.every(({ kind }) => kind === 'sleep');
    return calls.every(({ kind }) => kind === 'poll' || kind === 'sleep') && !(wasSleep && this.wasSleep);
  }

  private recall(call: ToolCall, result: ToolResult): 'known' | 'batch' | 'unknown' {
    const [exact = Infinity, alike = Infinity] = keysOf(call, result).map(
      (key) => this.steps - (this.seenAt.get(key) ?? -Infinity),
    );
    const isBatch =
      result.failure === null &&
      call.kind !== 'sleep' &&
      (result.form === 'ok' || (result.form === 'short' && call.isShort && alike <= BATCH_STEPS));
    if (exact <= MEMORY) return 'known';
    return isBatch ? 'batch' : alike <= MEMORY ? 'known' : 'unknown';
  }
}

/** The very call and result, and then their likeness. An edit that is refused writes nothing, whatever it holds. */
function keysOf({ signature, shape, kind, tool }: ToolCall, result: ToolResult): [string, string] {
  const isRefusedEdit = kind === 'edit' && result.failure !== null;
  return [`=${signature}${result.signature}`, `${isRefusedEdit ? tool : shape}${result.failure ?? result.signature}`];
}
