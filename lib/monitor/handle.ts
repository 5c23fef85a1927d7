// All that the service and the alerts may touch of the monitor.
import type { Intent } from '@/lib/contract/intents';
import type { Pause, PauseWish } from '@/lib/contract/pauses';
import type { Allowances } from '@/lib/rules/runs/limits';
import type { Snapshot } from '@/lib/contract/snapshot';
import { Connection } from '@/lib/hermes/connection';
import type { UsagePart } from '@/lib/hermes/facts';
import type { SessionTail } from '@/lib/hermes/sessions/facts';
import type { DispatcherConfig } from '@/lib/hermes/host/dispatcher-config';
import type { Home } from '@/lib/hermes/host/home';
import type { Assessment } from '@/lib/rules/assess';
import type { RuleContext } from '@/lib/rules/context';
import { Dependencies } from '@/lib/rules/dispatch/dependencies';
import type { PlanStatus } from '@/lib/rules/spend/plans';
import type { BudgetStatus } from '@/lib/rules/spend/budget';
import type { Burn, Sample } from '@/lib/rules/spend/burn-rate';
import type { Window } from '@/lib/rules/spend/calendar';
import type { LedgerRun, LinkDetails, Tariff } from '@/lib/rules/spend/run-cost';
import type { TrackedCondition } from '@/lib/rules/verdict/conditions';
import { WaveIndex } from '@/lib/rules/waves/membership';
import type { LedgerView } from '@/lib/store/ledger-view';
import { Store } from '@/lib/store/store';
import type { Clock } from './clock';
import type { Policy } from '@/lib/settings/policy';

export interface BoardState {
  snapshot: Snapshot;
  /** Whole, where the snapshot's lists are cut. Null until the board has been read once. */
  assessment: Assessment | null;
  context: RuleContext | null;
  conditions: TrackedCondition[];
  dependencies: Dependencies;
}

/** How current our knowledge of a board is. */
export interface Freshness {
  /** The last good read, and its age; null if there has been none. */
  readAt: number | null;
  ageSeconds: number | null;
  /** A lock is all that keeps the board from its first read. */
  awaitsFirstRead: boolean;
  /** The board can be read and the ledger written. */
  canSync: boolean;
  /** The ledger still lacks some of the board's runs. */
  isCopying: boolean;
  /** The waves lag behind the board. */
  isGrouping: boolean;
  /** The ledger still lacks some runs, or their usage. */
  isBackfilling: boolean;
}

export interface Counter {
  metric: 'runs_total' | 'tokens_total' | 'lost_tokens_total' | 'usd_total' | 'lost_usd_total';
  label?: string;
  value: number;
}

/** One board, for queries and alerts. Nothing here writes. */
export interface BoardHandle {
  readonly slug: string;
  readonly name: string;
  readonly state: BoardState;
  /** Never builds one, so that what a state is built from may ask. */
  readonly lastState: BoardState | null;
  readonly freshness: Freshness;
  readonly ledger: LedgerView;
  readonly waves: WaveIndex;
  /** Reads the board's file, trying again for a moment while it is locked. */
  read: <Result>(step: (board: Connection) => Result) => Promise<Result>;
  /** A card's runs with their usage, oldest first, including those that the ledger has not reached. */
  runsOfCard: (cardId: string) => Promise<(LedgerRun & LinkDetails)[]>;
  /** The median tokens of each profile's finished runs. */
  norms: () => Map<string | null, number>;
  samplesOf: (run: LedgerRun) => Sample[];
  /** Totals that never fall. None during the backfill, which would look like a burst of losses. */
  counters: () => Counter[];
  /** The session of a card that is running, once it has been found. */
  sessionOf: (cardId: string) => { file: string; isGuess: boolean; tail: SessionTail } | null;
  /** That of its latest run, which has ended. It is read on demand. */
  lastSessionOf: (cardId: string) => { file: string; endedAt: number; tail: SessionTail } | null;
  /** Unredacted. */
  logTailOf: (cardId: string) => string;
}

/** One board, for actions. */
export interface BoardControls extends BoardHandle {
  readonly file: string;
  /** Runs a write to the board once it and the store are fit for one, and then reads the board back. */
  write: <Result>(step: (file: string, context: RuleContext) => Result) => Promise<Result>;
  /** Saves to the store in one transaction. */
  record: <Result>(change: (store: Store, boardId: number) => Result) => Result;
  /** Reads the board again, and tells every viewer. */
  refresh: () => void;
}

export interface Listener {
  onSnapshot: (snapshot: Snapshot) => void;
  onBoardsChanged: () => void;
}

/** The home's boards, and what they share. */
export interface Boards<Handle extends BoardHandle = BoardHandle> {
  readonly now: number;
  /** The loop has lately completed a turn. */
  readonly isTurning: boolean;
  readonly clock: Clock;
  readonly home: Home;
  readonly policy: Policy;
  readonly config: DispatcherConfig;
  readonly boards: Handle[];
  /** The board as it is now, or undefined if there is no such board. */
  board: (slug: string) => Handle | undefined;
  /** Every board, each looked at afresh for as long as that holds nothing up. The loop keeps the rest current. */
  currentBoards: () => Handle[];
  /** Every board whose spend counts here, archived and deleted ones included. */
  readonly ledgers: LedgerView[];

  /** The usage of each worker session in the window that no run accounts for. */
  unattributed: (window: Window) => UsagePart[][];
  tariff: () => Tariff;
  /** The last hour's spend on these ledgers. */
  burnOn: (ledgers: LedgerView[]) => Burn;
  budgets: () => BudgetStatus[];
  plans: () => PlanStatus[];
  /** Those in force, without their effect. */
  pauses: () => Pause[];
  allowances: () => Allowances;
  subscribe: (listener: Listener) => () => void;
}

export interface ActionHost extends Boards<BoardControls> {
  /** Names this store, among others that may watch the same home. */
  readonly storeId: string;
  /** The pauses in force, and the resumes that have not ended. */
  pauseIntents: () => Intent<PauseWish>[];
  /** Shows every viewer a pause that has begun or ended. */
  refreshPauses: () => void;
  /** Measures every running run now, and rebuilds what that changes. Returns false if some could not be measured. */
  recount: () => Promise<boolean>;
}

/** Alerts keep their own state in the store. */
export interface AlertHost extends Boards {
  readonly store: Store;
}
