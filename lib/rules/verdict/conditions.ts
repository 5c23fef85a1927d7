import type { Acknowledgement, Condition } from './verdict';

export interface Problem {
  code: string;
  message: string;
}

/** A problem with what it means for the verdict, and a few words for the wall. */
export interface RatedProblem extends Problem {
  severity: Condition['severity'] | null;
  brief: string;
}

/** `members` name what the condition is about, so that an acknowledgement does not cover what comes later. */
export type TrackedCondition = Condition & { members: string[]; cardIds?: string[] };

export interface StoredAcknowledgement extends Acknowledgement {
  key: string;
  members: string[];
}

export function problem(
  code: string,
  severity: RatedProblem['severity'],
  brief: string,
  more: string = '',
): RatedProblem {
  return { code, severity, brief, message: `${brief}. ${more}`.trim() };
}
