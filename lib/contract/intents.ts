import type { AuditRecord } from './audit';

export const SCOPES = ['home', 'board', 'profile', 'wave', 'card'] as const;
export type Scope = (typeof SCOPES)[number];

/** Something that a person or a guardrail wants, from when it is recorded until it is done or overtaken. */
export interface Intent<Wish = unknown, Steps = object> extends Pick<
  AuditRecord,
  'action' | 'at' | 'actor' | 'name' | 'title' | 'guardrail'
> {
  /** Its audit entry's too. */
  id: number;
  scope: Scope;
  /** The card, the wave's root or the profile; empty for a board or the home. */
  target: string;
  wish: Wish;
  /** What the reconciler had to note on the way, because the board alone would not tell. */
  steps: Steps;
  /** What is left, in words for any viewer, once a try has failed. */
  trouble: string | null;
}
