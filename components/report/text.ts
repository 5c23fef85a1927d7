import { causeOf } from '@/components/runs/loss-text';
import { fullTime } from '@/lib/client/dates';
import { whatHappened } from '@/lib/contract/audit-words';
import type { FinishedCard, Report, Waiter } from '@/lib/contract/report';
import { scopeText } from '@/lib/rules/pauses/wording';
import { CARD_STATES, sharesOf, STATE_NAMES, type Flow } from '@/lib/rules/report/flow';
import { caveatsOn, remarksOn, sentenceOf } from '@/lib/rules/report/wording';
import { totalOf, usdText } from '@/lib/rules/spend/wording';
import { conditionSentence } from '@/lib/rules/verdict/headline';
import type { Incident } from '@/lib/rules/verdict/incidents';
import { duration, number, plural } from '@/lib/util/format';

/** A chat cuts long messages. */
const MOST_LINES = 10;

export const paceText = ({ medianSeconds, slowestTenthSeconds }: Flow): string =>
  `From creation to done, half took ${duration(medianSeconds ?? 0)} or less, and the slowest tenth ${duration(slowestTenthSeconds ?? 0)} or more.`;

function waiterLine(waiter: Waiter): string {
  if (waiter.kind === 'pause') return `${waiter.pause.title ?? scopeText(waiter.pause)}: paused by ${waiter.pause.by}`;
  return `${waiter.card.title}: ${waiter.kind === 'held' ? 'held' : waiter.card.reason}`;
}

function finishedLine({ title, result, risk, isUnverified }: FinishedCard): string {
  const doubts = [risk && `open risk: ${risk}`, isUnverified && 'not verified'].filter(Boolean).join('; ');
  return `${title}${result ? `: ${result}` : ''}${doubts && ` (${doubts})`}`;
}

function section(title: string, lines: string[], total: number = lines.length): string {
  const shown = lines.slice(0, MOST_LINES).map((line) => `- ${line.replace(/\s+/g, ' ')}`);
  const rest = total > shown.length ? [`- and ${number(total - shown.length)} more`] : [];
  return total > 0 ? [title, ...shown, ...rest].join('\n') : '';
}

/** The report in the page's order, as plain text. */
export function reportText(report: Report, trouble: Incident[], address: string): string {
  const { flow } = report;
  const shares = sharesOf(flow.seconds);
  const split = CARD_STATES.map((state) => `${STATE_NAMES[state].toLowerCase()} ${shares[state]}%`).join(', ');
  return [
    `Report from ${fullTime(report.since)} to ${fullTime(report.until)}\n${[sentenceOf(report), ...remarksOn(report), ...caveatsOn(report)].join(' ')}`,
    section('Going wrong now', trouble.map(conditionSentence)),
    section('Waiting for you', report.waiting.map(waiterLine), report.waitingForPerson),
    section('Finished', report.finishedCards.map(finishedLine), report.finished),
    section(
      'Lost',
      report.losses.map((loss) => `${causeOf(loss)}: ${plural(loss.runs, 'run')}, ${usdText(totalOf([loss]))}`),
    ),
    section(
      'Guardrails and pauses',
      report.interventions.map((entry) => `${entry.title ? `${entry.title}: ` : ''}${whatHappened(entry)}`),
      report.interventionsTotal,
    ),
    section('Where the time went', flow.totalSeconds > 0 ? [paceText(flow), `Of that time: ${split}.`] : []),
    section(
      'Advice',
      report.advice.map(({ title, evidence, action, change }) => `${title}. ${evidence} ${action} ${change}`),
    ),
    address,
  ]
    .filter(Boolean)
    .join('\n\n');
}
