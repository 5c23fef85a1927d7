import type { Role } from '@/lib/contract/session';
import { DEFAULT_THRESHOLDS, type Thresholds } from '@/lib/rules/context';
import type { Overrides } from '@/lib/rules/dispatch/settings';
import type { BudgetLimit } from '@/lib/rules/spend/budget';
import { DEFAULT_CHAT_TOKENS, type Prices } from '@/lib/rules/spend/run-cost';
import type { Guardrails } from '@/lib/rules/runs/limits';

/** Someone who is answered in a chat. */
export interface ChatSender {
  platform: string;
  id: string;
  name: string;
  role: Role;
}

/** The user's settings that shape a snapshot. */
export interface Policy {
  thresholds: Thresholds;
  overrides: Overrides;
  chatTokens: number;
  prices: Prices;
  budgets: BudgetLimit[];
  timeZone: string;
  isReadOnly: boolean;
  guardrails: Guardrails;
  showsPreviews: boolean;
  chatSenders: ChatSender[];
}

/** Its policy may be replaced, whole. So read it at each use, and make it part of any cache's key. */
export interface PolicyHolder {
  readonly policy: Policy;
}

export const DEFAULT_POLICY: Policy = {
  thresholds: DEFAULT_THRESHOLDS,
  overrides: {},
  chatTokens: DEFAULT_CHAT_TOKENS,
  prices: new Map(),
  budgets: [],
  timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone ?? 'UTC',
  isReadOnly: false,
  guardrails: { profiles: new Map() },
  showsPreviews: true,
  chatSenders: [],
};
