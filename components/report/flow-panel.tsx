import { Legend } from '@/components/ui/legend';
import { Panel, Remark } from '@/components/ui/panel';
import { ENDING_COLORS } from '@/components/ui/states';
import { shortDate } from '@/lib/client/dates';
import type { CardState } from '@/lib/hermes/board/finish';
import { CARD_STATES, sharesOf, STATE_NAMES, type Flow } from '@/lib/rules/report/flow';
import { duration, number, plural } from '@/lib/util/format';
import { withQuery } from '@/lib/util/paths';
import Link from 'next/link';
import type { ReactNode } from 'react';
import type { SectionProps } from './scope';
import { paceText } from './text';

const COLORS: Record<CardState, string> = {
  queued: ENDING_COLORS.finished,
  running: ENDING_COLORS.handed_off,
  rateLimited: ENDING_COLORS.rate_limited,
  waitingForPerson: ENDING_COLORS.waiting,
};

function TimeBar({ flow }: { flow: Flow }): ReactNode {
  const shares = sharesOf(flow.seconds);
  const states = CARD_STATES.filter((state) => flow.seconds[state] > 0);
  const items = states.map((state) => ({
    name: `${STATE_NAMES[state]} ${shares[state] || '<1'}% · ${duration(flow.seconds[state] / flow.cards)} a card`,
    color: COLORS[state],
  }));
  return (
    <div className="grid gap-2 border-t px-4 py-3">
      <p>{paceText(flow)}</p>
      <div aria-hidden className="flex h-5 gap-px overflow-hidden rounded">
        {states.map((state) => (
          <span
            key={state}
            className="min-w-0.5"
            style={{ flexGrow: flow.seconds[state], background: COLORS[state] }}
          />
        ))}
      </div>
      <Legend items={items} className="text-[13px] tabular-nums" />
    </div>
  );
}

/** Each day opens its own report. */
function Days({ days, board }: { days: Flow['byDay']; board: string | null }): ReactNode {
  const most = Math.max(...days.map(({ finished }) => finished));
  return (
    <div className="border-t px-4 py-3">
      <h3 className="note mb-1 font-medium">Cards finished a day</h3>
      <ol className="flex overflow-x-auto">
        {days.map(({ since, until, finished }) => (
          <li key={since} className="max-w-24 min-w-12 flex-1">
            <Link
              href={withQuery('/report', { board, since, until })}
              prefetch={false}
              aria-label={`${plural(finished, 'card')} finished on ${shortDate(since)}`}
              className="hover:bg-sunken flex h-28 flex-col items-center justify-end rounded px-1 text-xs tabular-nums -outline-offset-2"
            >
              {number(finished)}
              <span className="bg-bar-good w-full rounded-t-xs" style={{ height: 1 + (68 * finished) / most }} />
              <span className="text-muted mt-1 whitespace-nowrap">{shortDate(since)}</span>
            </Link>
          </li>
        ))}
      </ol>
    </div>
  );
}

export function FlowPanel({ report: { flow, finished }, scope }: SectionProps): ReactNode {
  if (finished === 0) return null;
  return (
    <Panel title="Where the time went">
      {flow.totalSeconds > 0 && <TimeBar flow={flow} />}
      {flow.cards < finished && (
        <Remark>
          Hermes had cleared the past of {plural(finished - flow.cards, 'card')}, which these times leave out.
        </Remark>
      )}
      {flow.byDay.length > 1 && <Days days={flow.byDay} board={scope.board} />}
    </Panel>
  );
}
