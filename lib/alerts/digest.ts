import type { Boards } from '@/lib/monitor/handle';
import { Sums } from '@/lib/rules/spend/sums';
import { totalOf, usdText } from '@/lib/rules/spend/wording';
import { incidentsOn } from '@/lib/rules/verdict/incidents';
import { sumOf } from '@/lib/util/collections';
import { plural } from '@/lib/util/format';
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

export function digestWording(monitor: Boards): Wording {
  const { now, boards } = monitor;
  const tariff = monitor.tariff();
  const { total } = monitor.ledgers.reduce(
    (sums, ledger) => sums.include(ledger.days(tariff, now).sumsIn({ since: now - DAY, until: now + 1 }, 'totals')),
    new Sums(tariff),
  );
  const lost = total.lost.total;
  const incidents = incidentsOn(boards);
  const held = sumOf(boards, ({ state }) => state.assessment?.waiting.filter(({ hold }) => hold).length ?? 0);
  const waiting = held + sumOf(incidents, ({ stop }) => stop?.cards ?? 0);
  const others = incidents.filter(
    ({ severity, stop, kind }) => severity === 'act' && !stop && kind !== 'guardrail_hold',
  );
  const unread = incidents.filter(({ kind }) => kind === 'unreadable').length;
  const sentences = [
    `Finished: ${plural(total.counts.finishedCards, 'card')}.`,
    `Lost: ${plural(lost.runs, 'run')}${lost.runs ? ` (${usdText(totalOf([lost]))})` : ''}.`,
    `Spent: ${usdText(totalOf([total.all.total]))}.`,
    `Waiting for a person: ${plural(waiting, 'card')}.`,
    others.length > 0 && `${plural(others.length, 'other problem needs', 'other problems need')} you.`,
    unread > 0 && `${plural(unread, 'board')} cannot be read, so these may be too low.`,
  ];
  return {
    title: 'The last 24 hours',
    text: sentences.filter(Boolean).join(' '),
    path: others.length > 0 ? '/' : waiting ? '/triage' : '/spend?window=24h',
    facts: { isOurOwn: true },
  };
}
