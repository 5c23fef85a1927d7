import type { Guardrail, Limit } from '@/lib/rules/runs/limits';
import type { Scope } from './intents';

/** What a pause asks for, besides its scope and target. */
export interface PauseWish {
  /** Null for every board. */
  board: string | null;
  until: number | null;
  /** A person's note, or the guardrail's sentence. */
  reason: string | null;
  /** The limit that raised it, as it then stood. */
  limit: Limit | null;
  /** Set where it is about one run, and ends with that run. */
  runId: number | null;
  /** Runs with no gate are stopped, where a person's pause would let them finish. */
  stopsUngated: boolean;
}

/** What a pause has brought about. Spending has stopped when `finishing` and `ungated` are both 0. */
export interface PauseEffect {
  /** Runs that wait at the gate. */
  waiting: number;
  /** Runs that will wait once the call or command in hand has ended. */
  finishing: number;
  /** Runs with no gate, which go on. */
  ungated: number;
  /** Cards that it keeps from starting. */
  parked: number;
}

export interface Pause extends PauseWish {
  id: number;
  scope: Scope;
  boardName: string | null;
  profile: string | null;
  /** The card, or the wave's root. */
  cardId: string | null;
  title: string | null;
  by: string;
  guardrail: Guardrail | null;
  since: number;
  /** A guardrail made it, or it has lasted a day. */
  needsPerson: boolean;
  /** What could not be done yet. */
  trouble: string | null;
  /** In a snapshot, on that board alone. */
  effect: PauseEffect;
}

export interface ResumeAnswer {
  ok: true;
  result: 'done' | 'pending';
  /** Read back from the boards. It names the new limit, where there is one. */
  detail: string | null;
}
