import { groupBy, median, sumOf } from '@/lib/util/collections';
import { tokensOf, type Baseline, type LedgerRun } from './run-cost';

export const ENOUGH_CHATS = 20;
const ENOUGH_RUNS = 5;

export interface Chat {
  tokens: number;
  usedTools: boolean;
}

/** 1× is the median of the user's own chats. A chat that used tools is already an agent, so plain ones are preferred. */
export function baselineFrom(chats: Chat[], settingTokens: number): Baseline {
  const sample = [chats.filter((chat) => !chat.usedTools), chats].find(
    (candidates) => candidates.length >= ENOUGH_CHATS,
  );
  const chatTokens = sample ? median(sample.map((chat) => chat.tokens)) : null;
  return sample && chatTokens
    ? { chatTokens: Math.round(chatTokens), source: 'chats', chats: sample.length }
    : { chatTokens: settingTokens, source: 'setting', chats: chats.length };
}

export const measuredTokens = (run: LedgerRun): number => sumOf(run.parts ?? [], tokensOf);

/** A run with subagents is meant to cost more, so runs are compared agent for agent. */
export const tokensPerAgent = (run: LedgerRun): number => measuredTokens(run) / (1 + run.subagents);

/** The median tokens of each profile's finished runs, where there are enough to say. */
export function normsFrom(runs: LedgerRun[]): Map<string | null, number> {
  const finished = runs.filter((run) => run.ending === 'completed' && run.parts?.length);
  const profiles = [...groupBy(finished, (run) => run.profile)].filter(([, own]) => own.length >= ENOUGH_RUNS);
  return new Map(profiles.map(([profile, own]) => [profile, median(own.map(tokensPerAgent)) ?? 0]));
}

/** How many times its profile's norm a run has used, if that is far above it. A looping worker beats like any other. */
export function timesNorm(run: LedgerRun, norms: Map<string | null, number>, factor: number): number | null {
  const norm = norms.get(run.profile);
  const times = norm ? tokensPerAgent(run) / norm : 0;
  return times >= factor ? Math.round(times * 10) / 10 : null;
}
