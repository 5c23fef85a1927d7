import type { AuditEntry, CardAction } from './audit';

/** An action that is still `pending` goes on; its audit entry tells how it ends. */
export interface ActionAnswer {
  ok: true;
  /** The audit entry's. */
  id: number;
  result: 'done' | 'pending';
  detail: string | null;
}

/** Why something cannot be done from here, with the command to run on the host where there is one. */
export interface Bar {
  reason: string;
  command: string | null;
}

export interface RunCommand {
  pid: number;
  /** Short and redacted. Null where previews are turned off. */
  command: string | null;
}

/** As much of a card as an action may depend on, besides its run. */
export interface Seen {
  status: string;
  profile: string | null;
  model: string | null;
  /** Marks the hold that it is in, if it is parked. */
  holdId: number | null;
}

/** What can be done to a card from here, and what has lately been done. */
export interface Controls extends Seen {
  runId: number | null;
  /** A reassignment to the same profile clears the old error on which a guard holds it. */
  isGuarded: boolean;
  bars: Record<CardAction, Bar | null>;
  /** What a stop of the current run would end besides its worker. */
  commands: RunCommand[];
  /** A worker that has outlived its run, and its commands. */
  leftover: { runId: number; commands: RunCommand[] } | null;
  /** When Hermes could next take the run, if it were kept now. */
  keepsUntil: number | null;
  profiles: string[];
  canSetModel: boolean;
  /** Newest first. */
  recent: AuditEntry[];
}

export interface Step {
  /** One lap. `preview` and `result` are null where previews are turned off, and `result` also until there is one. */
  calls: { tool: string; preview: string | null; result: string | null }[];
  /** Its latest lap did nothing new. */
  isRepeat: boolean;
  repeats: number;
  firstAt: number;
  at: number;
  isSubagent: boolean;
}

export interface CardActivity {
  runId: number | null;
  /** Newest first. */
  steps: Step[];
  /** The latest steps, oldest first, with neighbours of one kind joined. */
  strip: { kind: 'new' | 'repeat' | 'waiting'; steps: number; firstAt: number }[];
  /** When the run last did something new. What it has used since is an estimate, and null where unknown. */
  lastNew: { at: number; tokensSince: number | null; usdSince: number | null } | null;
  /** Null where previews are turned off. */
  log: string | null;
}
