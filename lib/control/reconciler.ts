import { isApiError } from '@/lib/contract/errors';
import type { Intent } from '@/lib/contract/intents';
import type { Hands } from '@/lib/hermes/write/hands';
import { log, logFailure } from '@/lib/log/log';
import type { ActionHost, BoardControls } from '@/lib/monitor/handle';
import type { AuditChange } from '@/lib/store/audit';
import { unlessStoreFails } from '@/lib/store/faults';
import { saveIntent } from '@/lib/store/intents';
import type { CardPass } from './card-pass';
import { driveCard } from './card-steps';
import { PauseReconciler } from './pause-reconciler';
import { driveKeep } from './keep-steps';
import { Overtaken, Pass, Setback } from './pass';

const RETRY_MS = { first: 1000, longest: 30_000 };
/** Each may start a `hermes`, which is slow to load. A person's click does not wait for a place. */
const AT_ONCE = 4;

export interface Outcome {
  /** `delayed`: a lock or the like is in the way. `failed`: a step was tried and did not take. Both are tried again. */
  state: 'done' | 'overtaken' | 'waiting' | 'delayed' | 'failed';
  sentence: string | null;
  complaint?: string;
}

interface Open {
  intent: Intent;
  board: BoardControls;
  dueMs: number;
  failures: number;
  running: Promise<Outcome> | null;
}

function outcomeOf(error: unknown, { made, left }: Pass): Outcome {
  if (error instanceof Overtaken) return { state: 'overtaken', sentence: [...made, error.message].join(' ') };
  const sentence = (why: string): string => [...made, left, why].filter(Boolean).join(' ');
  if (error instanceof Setback)
    return { state: 'failed', sentence: sentence(error.message), complaint: error.complaint };
  if (isApiError(error)) {
    const whose = error.code.startsWith('store') ? 'Lapsewatch’s database' : 'The board';
    return {
      state: 'delayed',
      sentence: sentence(`${whose} ${error.code.endsWith('_locked') ? 'is locked' : 'cannot be used'}.`),
    };
  }
  logFailure(error, { part: 'reconciler' });
  return { state: 'failed', sentence: sentence('Lapsewatch failed, and its log says why.') };
}

/** Drives each open intent until it is done or overtaken. A lock, a timeout and a restart are all just another try. */
export class Reconciler {
  readonly pauses: PauseReconciler;
  private open = new Map<number, Open>();

  constructor(
    private readonly monitor: ActionHost,
    readonly hands: Hands,
  ) {
    this.pauses = new PauseReconciler(monitor);
  }

  isDriving(id: number): boolean {
    return Boolean(this.open.get(id)?.running);
  }

  /** Tries the intents that are due, the longest waiting first. */
  async turn(): Promise<void> {
    // It may raise holds, and does so before it first waits.
    const pausing = this.pauses.turn();
    const nowMs = this.monitor.clock.elapsedMs();
    const open = [...this.load().values()];
    const places = AT_ONCE - open.filter(({ running }) => running).length;
    const due = open.filter(({ running, dueMs }) => !running && dueMs <= nowMs).sort((a, b) => a.dueMs - b.dueMs);
    await Promise.all([pausing, ...due.slice(0, Math.max(0, places)).map((own) => this.run(own))]);
  }

  /** Tries this one now. Null if it is not open. */
  async drive(id: number): Promise<Outcome | null> {
    const own = this.load().get(id);
    return own ? this.run(own) : null;
  }

  /** While the store cannot be read, those that are known go on, since a parked card's worker must still be ended. */
  private load(): Map<number, Open> {
    const read = (): Open[] =>
      this.monitor.boards.flatMap((board) =>
        board.ledger.intents().map((intent) => {
          const known = this.open.get(intent.id);
          if (known?.running) return known;
          return { intent, board, dueMs: known?.dueMs ?? 0, failures: known?.failures ?? 0, running: null };
        }),
      );
    const open = unlessStoreFails(read, [...this.open.values()]);
    return (this.open = new Map(open.map((own) => [own.intent.id, own])));
  }

  private run(own: Open): Promise<Outcome> {
    return (own.running ??= this.attempt(own).finally(() => (own.running = null)));
  }

  private async attempt(own: Open): Promise<Outcome> {
    const { intent, board } = own;
    const pass = new Pass(intent, board, this.hands);
    const outcome = await (intent.action === 'keep' ? driveKeep : driveCard)(pass as CardPass).then(
      (sentence): Outcome => ({ state: sentence === null ? 'waiting' : 'done', sentence }),
      (error: unknown) => outcomeOf(error, pass),
    );
    const { state, sentence, complaint } = outcome;
    const hasEnded = state === 'done' || state === 'overtaken';
    own.failures = state === 'waiting' ? 0 : own.failures + 1;
    own.dueMs = this.monitor.clock.elapsedMs() + Math.min(RETRY_MS.longest, RETRY_MS.first * 2 ** (own.failures - 1));
    if (!hasEnded && sentence === intent.trouble) return outcome;

    const change: AuditChange = {
      detail: sentence,
      priorError: state === 'done' ? '' : complaint || null,
      ...(hasEnded && { result: state }),
    };
    // If this cannot be saved, the next try finds every step done and saves it then.
    unlessStoreFails(() => board.record((store) => saveIntent(store, { ...intent, trouble: sentence }, change)), null);
    board.refresh();
    log.info(
      { action: intent.action, board: board.slug, target: intent.target, audit: intent.id, state },
      hasEnded ? 'An action has ended' : 'An action is not done yet',
    );
    return outcome;
  }
}
