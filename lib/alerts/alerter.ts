import type { Sender } from '@/lib/alerts/channels/send';
import { logFailure } from '@/lib/log/log';
import type { AlertHost, BoardHandle } from '@/lib/monitor/handle';
import { isLost, isSilentReclaim } from '@/lib/rules/runs/endings';
import { toReclaim } from '@/lib/rules/runs/history';
import { BUDGET_THRESHOLDS } from '@/lib/rules/spend/budget';
import type { LedgerRun } from '@/lib/rules/spend/run-cost';
import { AlertState } from '@/lib/store/alert-state';
import { StoreError } from '@/lib/store/faults';
import { randomUUID } from 'node:crypto';
import type { Alert, AlertKind, Channel } from './alert';
import { digestDue, digestWording } from './digest';
import {
  boardDrafts,
  budgetWording,
  lossWording,
  recoveryText,
  sharedDrafts,
  type Draft,
  type Wording,
} from './drafts';
import { advance, SETTLE_SECONDS, type OpenIncident } from './incident';
import { Outbox } from './outbox';

/** A run can reach the ledger some time after it ended. */
const LOSS_LOOKBACK_SECONDS = 3600;

export interface AlerterOptions {
  channels: Channel[];
  digestAt: number | null;
  baseUrl: string;
  send: Sender;
}

type Change = () => void;

/** Turns the monitor's conditions into one message for each incident, and one for its end. */
export class Alerter {
  readonly outbox: Outbox;
  private readonly state: AlertState;
  private readonly checked = new WeakMap<BoardHandle, { version: string; at: number }>();

  constructor(
    private readonly monitor: AlertHost,
    private readonly options: AlerterOptions,
  ) {
    this.state = new AlertState(monitor.store, monitor.home.pinnedFile ?? monitor.home.kanbanRoot);
    this.outbox = new Outbox(this.state, options.channels, monitor.clock, options.send);
  }

  /** Returns whether it could judge every board. One that it cannot judge holds up none of the others. */
  evaluate(): boolean {
    const { monitor } = this;
    const first = this.findChanges();
    // Another server on this store may have made them meanwhile, so they are found again under its lock.
    const { failed, judged } =
      first.changes.length === 0
        ? first
        : monitor.store.write(() => {
            const again = this.findChanges();
            again.changes.forEach((change) => change());
            return again;
          });
    for (const board of judged)
      if (!failed.has(board.slug)) this.checked.set(board, { version: board.ledger.version, at: monitor.now });
    return failed.size === 0;
  }

  private findChanges(): { changes: Change[]; failed: Set<string>; judged: BoardHandle[] } {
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
    const own = monitor.boards.flatMap((board) => apart([board.slug], () => boardDrafts(board)));
    const judged = monitor.boards.filter(({ slug }) => !failed.has(slug));
    const drafts = new Map([...own, ...sharedDrafts(judged)]);
    const readable = judged.filter((board) => board.freshness.canSync && !board.freshness.isCopying);
    const changes = [
      ...[...drafts].map(([key, draft]) => this.whilePresent(key, draft, incidents.get(key))),
      ...[...incidents].flatMap(([key, incident]) =>
        drafts.has(key) || incident.boards.some((slug) => failed.has(slug))
          ? []
          : apart(incident.boards, () => [this.whileAbsent(key, incident)]),
      ),
      ...readable.flatMap((board) => apart([board.slug], () => this.newLosses(board))),
      ...(monitor.boards.some(({ freshness }) => freshness.isBackfilling && freshness.canSync)
        ? []
        : [...this.newBudgetThresholds(), this.newDigest()]),
    ].filter((change) => change !== null);
    return { changes, failed, judged: readable };
  }

  private whilePresent(key: string, draft: Draft, known: OpenIncident | undefined): Change | null {
    const { incident, news } = advance(known, draft, this.monitor.now);
    if (JSON.stringify(incident) === JSON.stringify(known)) return null;
    return () => {
      this.state.saveIncident(key, incident);
      if (news) this.announce({ incident: key, kind: draft.kind, state: 'firing', ...subjectOf(incident) }, news);
    };
  }

  private whileAbsent(key: string, incident: OpenIncident): Change | null {
    const { now } = this.monitor;
    const boards = this.monitor.boards.filter(({ slug }) => incident.boards.includes(slug));
    // Hermes retries an empty balance by itself, and the card is not stopped while it does.
    if (
      incident.kind === 'credentials' &&
      key.endsWith(':balance') &&
      boards.some(({ state }) => state.snapshot.rateLimit)
    )
      return null;
    // A board that cannot be seen has not recovered.
    if (boards.some((board) => !board.freshness.canSync || board.freshness.isCopying)) return null;
    const close =
      (then?: Change): Change =>
      () => {
        this.state.saveIncident(key, null);
        then?.();
      };
    if (!incident.isAnnounced) return close();

    const [board] = boards;
    const run =
      board &&
      incident.run &&
      board.ledger.runsOfCard(incident.run.cardId).findLast(({ runId }) => runId === incident.run?.runId);
    const closing = { incident: key, kind: incident.kind, state: 'resolved' as const, ...subjectOf(incident) };
    if (board && run && isLost(run.ending)) {
      return close(() => {
        this.announceLoss(board, run);
        this.announce(closing, lossWording(board.state.snapshot, toReclaim(run, this.monitor.tariff())), 'lost');
      });
    }
    if (!run?.ending && now - (incident.goneSince ?? now) < SETTLE_SECONDS) {
      return incident.goneSince === null ? () => this.state.saveIncident(key, { ...incident, goneSince: now }) : null;
    }
    const wording = board
      ? { title: incident.recovered, text: recoveryText(incident.kind), path: incident.path }
      : {
          title: `Board ${incident.boards.join(', ')} is gone`,
          text: 'It was archived or deleted, so its alert is closed.',
          path: '/',
        };
    return close(() => this.announce(closing, wording));
  }

  /** A board's losses count from when alerts first saw it, so its history is not replayed and downtime drops none. */
  private newLosses(board: BoardHandle): Change[] {
    const { now } = this.monitor;
    const startKey = `watching:${board.ledger.board.file}`;
    const startedAt = this.state.markedAt(startKey);
    if (startedAt === undefined) return [() => this.state.mark(startKey, now)];
    const last = this.checked.get(board);
    if (last?.version === board.ledger.version) return [];
    const since = Math.max(startedAt, last ? Math.min(last.at, now) - LOSS_LOOKBACK_SECONDS : 0);
    return board.ledger
      .runsIn({ since, until: Number.MAX_SAFE_INTEGER }, now)
      .filter((run) => isSilentReclaim(run.ending) && this.state.markedAt(lossKey(run)) === undefined)
      .map((run) => () => this.announceLoss(board, run));
  }

  private announceLoss({ state }: BoardHandle, run: LedgerRun): void {
    if (this.state.markedAt(lossKey(run)) !== undefined) return;
    this.state.mark(lossKey(run), this.monitor.now);
    const subject = { incident: `${run.board}:run:${run.cardId}:${run.runId}`, board: run.board, cardId: run.cardId };
    this.announce(
      { ...subject, kind: 'lost', state: 'event' },
      lossWording(state.snapshot, toReclaim(run, this.monitor.tariff())),
    );
  }

  /** Several thresholds crossed at once are one message, for the highest. */
  private newBudgetThresholds(): Change[] {
    return this.monitor.budgets().flatMap((budget) => {
      const threshold = BUDGET_THRESHOLDS.findLast((share) => budget.share >= share);
      const key = `budget:${budget.month}:${budget.board ?? ''}:${budget.unit}:${budget.limit}:${threshold}`;
      if (threshold === undefined || this.state.markedAt(key) !== undefined) return [];
      return (): void => {
        this.state.mark(key, this.monitor.now);
        this.announce(
          { incident: key, kind: 'budget', state: 'event', board: budget.board, cardId: null },
          budgetWording(budget),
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
      this.announce(
        { incident: key, kind: 'digest', state: 'event', board: null, cardId: null },
        digestWording(this.monitor),
      );
    };
  }

  private announce(
    about: Pick<Alert, 'incident' | 'kind' | 'state' | 'board' | 'cardId'>,
    { title, text, path, facts }: Wording,
    unlessTaking?: AlertKind,
  ): void {
    const url = `${this.options.baseUrl}${path}`;
    this.outbox.add({ id: randomUUID(), ...about, title, text, url, at: this.monitor.now, facts }, unlessTaking);
  }
}

const lossKey = (run: LedgerRun): string => `lost:${run.key}`;

function subjectOf({ boards, run }: OpenIncident): Pick<Alert, 'board' | 'cardId'> {
  return { board: boards.length === 1 ? (boards[0] ?? null) : null, cardId: run?.cardId ?? null };
}
