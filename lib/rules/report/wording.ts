import type { ReportSummary } from '@/lib/contract/report';
import { totalOf, usdText } from '@/lib/rules/spend/wording';
import { isPresent } from '@/lib/util/collections';
import { number, plural } from '@/lib/util/format';

export type Clause = 'finished' | 'lost' | 'spent' | 'waiting';

/** The parts of the report's one sentence. */
export function clausesOf(report: ReportSummary): Record<Clause, string> {
  const [spend, lost] = [totalOf([report.spend]), totalOf([report.lost])];
  const lostUsd = report.lostRuns > 0 && lost.usd !== null ? ` (${usdText(lost)})` : '';
  return {
    finished: `${plural(report.finished, 'card')} finished`,
    lost: `${plural(report.lostRuns, 'run')} lost${lostUsd}`,
    spent: spend.usd === null ? `spend ${usdText(spend)}` : `${usdText(spend)} spent`,
    waiting: `${number(report.waitingForPerson)} waiting for you`,
  };
}

export const sentenceOf = (report: ReportSummary): string => `${Object.values(clausesOf(report)).join(', ')}.`;

/** What the sentence alone would hide. None holds a card's text. */
export function remarksOn({ withRisk, failedLaunches, stillGoing }: ReportSummary): string[] {
  const going = totalOf([stillGoing]);
  return [
    withRisk > 0 && `${plural(withRisk, 'card')} finished with an open risk.`,
    failedLaunches > 0 && `${plural(failedLaunches, 'run')} could not be launched.`,
    Boolean(going.usd) &&
      `${plural(stillGoing.runs, 'run that had not ended by then has', 'runs that had not ended by then have')} spent ${usdText(going)} more.`,
  ].filter(isPresent);
}

/** Why the figures cannot be taken as whole. */
export function caveatsOn({ unreadableBoards, isCopying }: ReportSummary): string[] {
  return [
    unreadableBoards.length > 0 &&
      `${plural(unreadableBoards.length, 'board')} cannot be read, so these may be too low.`,
    isCopying && 'The history is still being read, so these may be too low.',
  ].filter(isPresent);
}
