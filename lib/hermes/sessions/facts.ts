// What the rest of Lapsewatch knows about a session. Times are Unix seconds.

/** A tool call, without its arguments. */
export interface ToolCall {
  id: string | null;
  tool: string;
  /** Equal for calls with the same name and arguments. */
  signature: string;
  /** Equal also where only numbers and ids differ, except in what an edit writes. */
  shape: string;
  /** `poll` asks after a background job, and `sleep` only passes time. */
  kind: 'delegate' | 'edit' | 'poll' | 'sleep' | 'work';
  /** Its arguments are a line or two. */
  isShort: boolean;
}

/** What a call answered, without its text or Hermes's notices. */
export interface ToolResult {
  /** Equal for results that differ only in clock times and durations. */
  signature: string;
  /** Equal also where only numbers and ids differ. Null unless the call failed. */
  failure: string | null;
  /** `ok` is a few words that report success, and `short` any other few words, or none. */
  form: 'ok' | 'short' | 'long';
}

/** `waiting` only polls a job or pauses, and `open` lacks a result. */
export type Novelty = 'new' | 'repeat' | 'waiting' | 'open';

export interface Reply {
  id: number;
  at: number;
  calls: ToolCall[];
  novelty: Novelty;
  /** Equal for replies whose results are, and whose failures are but for their numbers. */
  outcome: string;
  /** Equal only where the results' numbers are too. */
  answer: string;
  hasFailed: boolean;
  /** Its calls are new, and it is a repeat only because it got the answer that so many before it got. */
  isEcho: boolean;
  /** The row that holds each call's result. */
  resultIds: (number | null)[];
}

/** What is remembered of a session, all of whose rows have been read. */
export interface SessionTail {
  /** The latest of those that call tools, newest first. They reach further back in a loop. */
  replies: Reply[];
  /** When it last did something new, and about how many tokens it has used since. */
  lastNew: { at: number; tokensSince: number | null } | null;
  /** How often it has been compacted since it last edited a file. */
  compactions: number;
  hasReplied: boolean;
  /** Its newest reply calls no tool, which is how a worker ends. */
  hasFinished: boolean;
  /** Null while the session has no row. */
  newestAt: number | null;
  /** Calls of the newest reply that have no result yet. */
  pending: ToolCall[];
  /** When a comment last reached the model. */
  steeredAt: number | null;
  /** The model calls of its present turn, and how many Hermes allows one. Null where either is unknown. */
  turns: { used: number; limit: number } | null;
  /** Subagents that have not ended. */
  children: SessionTail[];
}
