// What the rest of Lapsewatch knows about a board. Times are Unix seconds.
import type { LatestActs } from './board/latest-acts';
import type { Release } from './releases';

export type Ending =
  | 'completed'
  | 'review'
  | 'blocked'
  | 'scheduled'
  | 'stale'
  | 'wedged'
  | 'claim_expired'
  | 'orphaned'
  | 'operator'
  | 'guardrail'
  | 'max_runtime'
  | 'iteration_budget'
  | 'protocol_violation'
  | 'rate_limited'
  | 'credentials'
  | 'crashed'
  | 'killed'
  | 'vanished'
  | 'gateway_fault'
  | 'spawn_failed'
  | 'swarm_root'
  | 'deleted'
  | 'other';

export interface Run {
  id: number;
  cardId: string;
  profile: string | null;
  startedAt: number;
  endedAt: number | null;
  heartbeatAt: number | null;
  outcome: string | null;
  ending: Ending | null;
  exitCode: number | null;
  /** Whether Hermes added to the card's failure counter; null when the board does not show it. */
  counted: boolean | null;
  /** False for failed launches and for the placeholder written when an unclaimed card is closed. */
  hadWorker: boolean;
  hostRefusedLaunch: boolean;
  /** Null while it is going. */
  evidence: EndingEvidence | null;
  summary: string | null;
  /** Unredacted. */
  error: string | null;
  metadata: Record<string, unknown>;
}

/** The event that last stopped a card. */
export interface StopEvent {
  at: number | null;
  by: 'request' | 'breaker' | 'block_loop';
  /** The kind that was asked for, which Hermes may have changed. */
  blockKind: string | null;
  /** Hermes's goal loop blocked it, so the text is nobody's question. */
  isByGoalLoop: boolean;
  /** The reason given, or the breaker's unredacted error. */
  text: string | null;
  isProviderWall: boolean;
  failures: number | null;
  /** Several workers crashed alike in one tick, so one failure was enough. */
  isSystemic: boolean;
}

export type ProviderFault = 'key' | 'model' | 'tls' | 'login' | 'balance' | 'cap' | 'plan' | 'rate_limit';

export interface Finding {
  fault: ProviderFault;
  /** The matching lines, redacted. */
  lines: string[];
  /** When the provider said that its limit resets. */
  resetsAt?: number;
}

/** The part of a card that takes extra queries, and is kept until the card changes. */
export interface CardDetails {
  /** Closed runs, newest first, at most 50. */
  runs: Run[];
  beats: number[];
  /** Set while the run's latest heartbeat is one that Lapsewatch sent. */
  keep: { by: string; at: number } | null;
  gateway: GatewayRun | null;
  stop: StopEvent | null;
  stopMark: string;
  lastComment: string | null;
  lastMovedAt: number | null;
  /** The event that put a `scheduled` card there. */
  scheduledEventId: number | null;
  pullRequestAt: number | null;
  unliftedSuccessAt: number | null;
  /** The host refused its latest launch, and Hermes has not held it on that error since. */
  isRefusalExcused: boolean;
  /** For a card that stopped to wait for a dependency: the children that its own workers made. */
  ownChildren: string[];
}

export interface CardRow {
  id: string;
  title: string;
  status: string;
  assignee: string | null;
  priority: number;
  createdAt: number | null;
  firstStartedAt: number | null;
  claimLock: string | null;
  claimExpires: number | null;
  workerPid: number | null;
  workerFingerprint: string | null;
  /** The card's own column, which the dispatcher judges by. It can come from an earlier run. */
  heartbeatAt: number | null;
  maxRuntime: number | null;
  failures: number;
  maxRetries: number | null;
  /** Unredacted. */
  lastError: string | null;
  blockRecurrences: number;
  /** A time cell holds text, which makes the dispatcher's reclaim sweep throw. */
  breaksSweep: boolean;
  run: { id: number; profile: string | null; startedAt: number | null; heartbeatAt: number | null } | null;
}

export interface LiveCard extends CardRow {
  details: CardDetails;
  /** From the part of the worker log that the latest closed run wrote, if that run was lost. */
  log: LogReading | null;
}

/** What a closed run's own rows say of whose words its logs hold. */
export interface RunRecord {
  /** Its release exits 0 only if the model answered. */
  hasTrueExitCode: boolean;
  endedInGoalLoop: boolean;
  /** Its card is running again, and adding to the same log. */
  isRetried: boolean;
  /** The agent process that a gateway ran it in. `lastOutput` is unredacted. */
  agent: { pid: number | null; exitCode: number | null; lastOutput: string; hasThrown: boolean } | null;
}

export interface LogReading {
  finding: Finding | null;
  /** Redacted. */
  lastErrorLine: string | null;
}

/** A link whose parent is neither done nor archived. */
export interface OpenLink {
  parentId: string;
  parentTitle: string;
  parentStatus: string;
  childId: string;
}

export interface Activity {
  lastEventId: number;
  lastEventAt: number | null;
  /** The newest event that only a dispatcher tick writes. */
  lastTickAt: number | null;
  /** When the latest runs ended. */
  runEnds: number[];
  leaseSeconds: number | null;
  staleTimeoutSeconds: number | null;
  latest: LatestActs;
}

export interface LiveBoard {
  release: Release;
  counts: Record<string, number>;
  cards: LiveCard[];
  /** The same list for as long as they stay the same. */
  links: OpenLink[];
  activity: Activity;
  /** Since the last reading, workers have beaten and nothing else has happened. */
  hasOnlyBeaten: boolean;
}

export type Pricing = 'billed' | 'estimated' | 'floor' | 'included' | 'unpriced';

export interface TokenKinds {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

/** One model's share of a run. */
export interface UsagePart extends TokenKinds {
  model: string;
  pricing: Pricing;
  usd: number;
}

export type LinkMethod = 'event' | 'metadata' | 'prompt' | 'guess';

export interface Usage {
  parts: UsagePart[];
  subagents: number;
  /** Completed model calls of the worker's own conversation: no side calls, no subagents. */
  mainCalls: number;
  /** Reasoning exceeds output, so this provider counts it apart and the total is too low. */
  hasUncountedReasoning: boolean;
}

/** What a 0.23 gateway recorded about a run. The claim's own pid is only a client that waits for the agent. */
export interface GatewayRun {
  stateFile: string | null;
  sessionId: string | null;
  requestId: string | null;
  /** The gateway's. It is never signalled. */
  pid: number | null;
  /** When the gateway started: a Unix time or, from later builds on Linux, seconds since boot. */
  birth: number | null;
  agentPid: number | null;
  agentFingerprint: string | null;
  /** When the agent reported itself. */
  boundAt: number | null;
  exitCode: number | null;
  /** When the dispatcher last renewed its lease since its admission, which it never does for a reserved run. */
  renewedAt: number | null;
}

/** All that decides how a run ended. The ledger keeps it, since Hermes's gc erases the events that some of it comes from. */
export interface EndingEvidence {
  outcome: string | null;
  /** The start of the dispatcher's own words, redacted, with no digits. */
  error?: string;
  /** These are from the run's metadata, under Hermes's names. */
  trigger_outcome?: string;
  exit_code?: number;
  exit_kind?: string;
  terminal_provider?: true;
  protocol_violation?: true;
  infrastructure?: true;
  kind?: string;
  /** It has no length and was never claimed. */
  isPlaceholder?: true;
  isGatewayRefusal?: true;
  /** Its last heartbeat was over an hour old when it was taken. */
  wasSilent?: true;
  /** Why Hermes killed the worker in a reclaim that it then deferred. */
  killedFor?: string;
  /** From the gateway, where an expiry hid it. */
  lateExitCode?: number;
  isExpiryCounted?: true;
  /** Lapsewatch stopped it, which the board records only as a scheduling. */
  wasStopped?: true;
  /** That stop was a guardrail's, and no person's. */
  byGuardrail?: true;
  /** A worker beats before its first model call. */
  neverBeat?: true;
}
