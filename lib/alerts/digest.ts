import type { Boards } from '@/lib/monitor/handle';
import { isOtherTrouble } from '@/lib/rules/report/waiting';
import { ReportSum } from '@/lib/rules/report/report-sum';
import { caveatsOn, remarksOn, sentenceOf } from '@/lib/rules/report/wording';
import { incidentsOn } from '@/lib/rules/verdict/incidents';
import { plural } from '@/lib/util/format';
import { withQuery } from '@/lib/util/paths';
import { tzOffset } from '@date-fns/tz';
import type { Wording } from './wording';

const DAY = 86400;

/** The key of today's digest once it is due, by the clock on the wall. */
export function digestDue(minutes: number | null, now: number, timeZone: string): string | null {
  const local = new Date((now + tzOffset(timeZone, new Date(now * 1000)) * 60) * 1000);
  return minutes !== null && local.getUTCHours() * 60 + local.getUTCMinutes() >= minutes
    ? `digest:${local.toISOString().slice(0, 10)}`
    : null;
}

/** The first lines of the report for the last day, and a link to the rest. */
export function digestWording(monitor: Boards): Wording {
  const { now, boards, ledgers } = monitor;
  const window = { since: now - DAY, until: now };
  const going = ledgers.flatMap((ledger) => ledger.runsGoingAt(now));
  const sum = new ReportSum(window, now, monitor.tariff(), going);
  for (const ledger of ledgers) sum.add(ledger.withNotes(ledger.runsIn(window, now)));
  const report = sum.summary(boards);
  const others = incidentsOn(boards).filter(isOtherTrouble);
  const sentences = [
    sentenceOf(report),
    ...remarksOn(report),
    others.length > 0 && `${plural(others.length, 'other problem needs', 'other problems need')} you.`,
    ...caveatsOn(report),
  ];
  return {
    title: 'The last 24 hours',
    text: sentences.filter(Boolean).join(' '),
    path: withQuery('/report', window),
    facts: { isOurOwn: true },
  };
}
