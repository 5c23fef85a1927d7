// What the rest of Lapsewatch knows about a session. Times are Unix seconds.

/** A tool call, without its arguments. */
export interface ToolCall {
  id: string | null;
  tool: string;
  /** Equal for calls with the same name and arguments. */
  signature: string;
  /** `poll` asks after a background job, and `sleep` only passes time. */
  kind: 'delegate' | 'poll' | 'sleep' | 'work';
}

export interface Reply {
  id: number;
  at: number;
  calls: ToolCall[];
}

/** The newest rows of a session. */
export interface SessionTail {
  /** Those that call tools, newest first. */
  replies: Reply[];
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
