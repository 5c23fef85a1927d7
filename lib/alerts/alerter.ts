import type { Sender } from '@/lib/alerts/channels/send';
import { logFailure } from '@/lib/log/log';
import type { AlertHost, BoardHandle } from '@/lib/monitor/handle';
import { isDeliberateStop, isLost, isSilentReclaim } from '@/lib/rules/runs/endings';
import { toReclaim } from '@/lib/rules/runs/history';
import { BUDGET_THRESHOLDS, budgetKey } from '@/lib/rules/spend/budget';
import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import type { AlertState } from '@/lib/store/alert-state';
import { StoreError } from '@/lib/store/faults';
import { randomUUID } from 'node:crypto';
import type { Alert, AlertKind, Channel } from './alert';
import { closingWording, mayStillHold } from './closing';
import { digestDue, digestWording } from './digest';
import { budgetWording, draftsOf, lossWording, type Draft } from './drafts';
import { advance, GAP_SECONDS, SETTLE_SECONDS, type OpenIncident } from './incident';
import { alertStateOf, Outbox } from './outbox';
import { ends, eventWording } from './pause-words';
import { repliesTo, replyFor } from './replies';
import type { Wording } from './wording';

/** A run can reach the ledger some time after it ended, and an action be done some time after it was asked for. */
const LOOKBACK_SECONDS = 3600;

/** The command line writes to the audit from another process, which moves no version here. */
const AUDIT_LOOK_SECONDS = 15;

export interface AlerterOptions {
  channels: Channel[];
  digestAt: number | null;
  baseUrl: string;
  send: Sender;
}

type Change = () => void;

/** Gives each incident one message, and one for its end. */
export class Alerter {
  readonly outbox: Outbox;
  private readonly state: AlertState;
  private readonly checked = new WeakMap<BoardHandle, { version: string; at: number }>();

  constructor(
    private readonly monitor: AlertHost,
    private readonly options: AlerterOptions,
  ) {
    this.state = alertStateOf(monitor);
    this.outbox = new Outbox(this.state, options.channels, monitor.clock, options.send);
  }

  /** Returns whether it could judge every board. One that it cannot judge holds up none of the others. */
  evaluate(): boolean {
    const { monitor } = this;
    const failed = new Set<string>();
    const apart = <Item>(slugs: string[], find: () => Item[]): Item[] => {
      try {
        return find();
      } catch (error) {
        if (error instanceof StoreError) throw error;
        logFailure(error, { part: 'alerts', board: slugs.join() });
        slugs.forEach((slug) => failed.add(slug));
        return [];
      }
    };
    const incidents = this.state.incidents<OpenIncident>();
    const judged = monitor.boards.filter((board) => apart([board.slug], () => [board.state]).length > 0);
    const drafts = new Map(
      draftsOf(judged, apart).flatMap(([id, draft]) => {
        // Earlier releases stored a stall for each board. Those run their course, so that none is announced twice.
        const stored = draft.boards.map((slug) => `${slug}:${id}`).filter((key) => incidents.has(key));
        return (stored.length > 0 ? stored : [id]).map((key) => [key, draft] as const);
      }),
    );
    const readable = judged.filter((board) => board.freshness.canSync && !board.freshness.isCopying);
    const changes = [
      ...[...drafts].map(([key, draft]) => this.whilePresent(key, draft, incidents.get(key))),
      ...[...incidents].flatMap(([key, incident]) =>
        drafts.has(key) || incident.boards.some((slug) => failed.has(slug))
          ? []
          : apart(incident.boards, () => [this.whileAbsent(key, incident)]),
      ),
      ...readable.flatMap((board) =>
        apart([board.slug], () => [...this.newLosses(board), ...this.newEvents(board, incidents)]),
      ),
      ...(monitor.boards.some(({ freshness }) => freshness.isBackfilling && freshness.canSync)
        ? []
        : [...this.newBudgetThresholds(), this.newDigest()]),
    ].filter((change) => change !== null);
    if (changes.length > 0) monitor.store.write(() => changes.forEach((change) => change()));
    for (const board of readable)
      if (!failed.has(board.slug)) this.checked.set(board, { version: board.ledger.version, at: monitor.now });
    return failed.size === 0;
  }

  private whilePresent(key: string, draft: Draft, known: OpenIncident | undefined): Change | null {
    const { incident, news } = advance(known, draft, this.monitor.now);
    if (JSON.stringify(incident) === JSON.stringify(known)) return null;
    return () => {
      this.state.saveIncident(key, incident);
      if (!news) return;
      const replies = repliesTo(this.monitor, draft.source, news.facts?.cardIds);
      this.announce({ ...subjectOf(key, incident), state: 'firing', ...(replies.length > 0 && { replies }) }, news);
    };
  }

  private whileAbsent(key: string, incident: OpenIncident): Change | null {
    const { now } = this.monitor;
    const boards = this.monitor.boards.filter(({ slug }) => incident.boards.includes(slug));
    if (mayStillHold(key, incident, boards)) return null;
    const [board] = boards;
    const { run, isAnnounced, goneSince } = incident;
    const ended =
      run && board?.ledger.runsOfCard(run.cardId).findLast(({ runId, ending }) => runId === run.runId && ending);
    if (!ended && now - (goneSince ?? now) < (isAnnounced ? SETTLE_SECONDS : GAP_SECONDS))
      return goneSince === null ? () => this.state.saveIncident(key, { ...incident, goneSince: now }) : null;

    const wording = closingWording(incident, boards, ended, now);
    const isLoss =
      board && ended && incident.kind === 'at_risk' && isLost(ended.ending) && !isDeliberateStop(ended.ending);
    return () => {
      this.state.saveIncident(key, null);
      if (!isAnnounced) return;
      if (isLoss) this.announceLoss(board, ended, incident.id);
      this.announce({ ...subjectOf(key, incident), state: 'resolved' }, wording, isLoss ? 'lost' : undefined);
    };
  }

  /** A board's losses count from when alerts first saw it, so its history is not replayed and downtime drops none. */
  private newLosses(board: BoardHandle): Change[] {
    const { now } = this.monitor;
    const startKey = watchingKey(board);
    const startedAt = this.state.markedAt(startKey);
    if (startedAt === undefined) return [() => this.state.mark(startKey, now)];
    const last = this.checked.get(board);
    if (last?.version === board.ledger.version) return [];
    const since = Math.max(startedAt, last ? Math.min(last.at, now) - LOOKBACK_SECONDS : 0);
    return board.ledger
      .runsIn({ since, until: Number.MAX_SAFE_INTEGER }, now)
      .filter((run) => isSilentReclaim(run.ending) && this.state.markedAt(lossKey(run)) === undefined)
      .map((run) => () => this.announceLoss(board, run));
  }

  /** A run's keeps are one event, and a resume that closes an alert is told by that alert. */
  private newEvents(board: BoardHandle, incidents: Map<string, OpenIncident>): Change[] {
    const { now } = this.monitor;
    const startedAt = this.state.markedAt(watchingKey(board)) ?? now;
    const last = this.checked.get(board);
    const spanOf = (at: number): number => Math.floor(at / AUDIT_LOOK_SECONDS);
    if (last?.version === board.ledger.version && spanOf(last.at) === spanOf(now)) return [];
    const since = Math.max(startedAt, Math.min(last?.at ?? 0, now) - LOOKBACK_SECONDS);
    return board.ledger
      .audit({ since })
      .toReversed()
      .flatMap((entry) => {
        const { action, id, cardId, priorRunId } = entry;
        const wording = eventWording(entry, board.name);
        const key = action === 'keep' ? `kept:${board.slug}:${cardId}:${priorRunId ?? id}` : `${action}:audit:${id}`;
        if (!wording || this.state.markedAt(key) !== undefined) return [];
        const isTold = [...incidents.values()].some(
          ({ pause, isAnnounced }) => isAnnounced && pause && ends(entry, pause),
        );
        return (): void => {
          if (!isTold && this.state.markedAt(key) === undefined) {
            const kind = action === 'keep' ? 'guardrail' : 'pause';
            const replies = action === 'pause' && id ? [replyFor(this.monitor, 'resume', { pauseId: id })] : undefined;
            this.announce({ incident: key, kind, state: 'event', board: cardId ? board.slug : null, replies }, wording);
          }
          this.state.mark(key, now);
        };
      });
  }

  private announceLoss({ state }: BoardHandle, run: LedgerRun, incidentId?: string): void {
    if (this.state.markedAt(lossKey(run)) !== undefined) return;
    this.state.mark(lossKey(run), this.monitor.now);
    const subject = { incident: `${run.board}:run:${run.cardId}:${run.runId}`, incidentId, board: run.board };
    this.announce(
      { ...subject, kind: 'lost', state: 'event' },
      lossWording(state.snapshot, toReclaim(run, this.monitor.tariff())),
    );
  }

  /** Several thresholds crossed at once are one message, for the highest. */
  private newBudgetThresholds(): Change[] {
    const { guardrails, isReadOnly } = this.monitor.policy;
    const pauses = !isReadOnly && guardrails.pauses?.includes('budget');
    return this.monitor.budgets().flatMap((budget) => {
      // Whoever resumes past a budget knows that its new limit is near.
      const thresholds = this.monitor.allowances().has(budgetKey(budget)) ? [1] : BUDGET_THRESHOLDS[budget.period];
      const threshold = thresholds.findLast((share) => budget.share >= share);
      const key = `budget:${budget.day ?? budget.month}:${budget.board ?? ''}:${budget.unit}:${budget.limit}:${threshold}`;
      if (threshold === undefined || this.state.markedAt(key) !== undefined) return [];
      return (): void => {
        this.state.mark(key, this.monitor.now);
        // Its pause says the same, and more.
        const toldAs = pauses && threshold === 1 ? 'guardrail' : undefined;
        this.announce(
          { incident: key, kind: 'budget', state: 'event', board: budget.board },
          budgetWording(budget),
          toldAs,
        );
      };
    });
  }

  private newDigest(): Change | null {
    const { now, policy } = this.monitor;
    const key = digestDue(this.options.digestAt, now, policy.timeZone);
    if (key === null || this.state.markedAt(key) !== undefined) return null;
    return () => {
      this.state.mark(key, now);
      this.announce({ incident: key, kind: 'digest', state: 'event', board: null }, digestWording(this.monitor));
    };
  }

  private announce(
    about: Pick<Alert, 'incident' | 'incidentId' | 'kind' | 'state' | 'board' | 'replies'>,
    { path, facts, title, text, isLosing }: Wording,
    unlessTaking?: AlertKind,
  ): void {
    const url = `${this.options.baseUrl}${path}`;
    const cardId = soleOf(facts?.cardIds);
    const content = { title, text, url, cardId, facts, ...(isLosing && { isLosing }) };
    this.outbox.add({ id: randomUUID(), ...about, ...content, at: this.monitor.now }, unlessTaking);
  }
}

const watchingKey = ({ ledger }: BoardHandle): string => `watching:${ledger.board.file}`;

const lossKey = (run: LedgerRun): string => `lost:${run.key}`;

const soleOf = ([first, ...others]: string[] = []): string | null => (others.length === 0 && first) || null;

function subjectOf(
  key: string,
  { id, kind, boards }: OpenIncident,
): Pick<Alert, 'incident' | 'incidentId' | 'kind' | 'board'> {
  return { incident: key, incidentId: id, kind, board: soleOf(boards) };
}
