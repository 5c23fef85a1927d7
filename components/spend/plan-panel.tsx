import { Panel, Remark } from '@/components/ui/panel';
import { dateAndTime } from '@/lib/client/dates';
import type { PlanStatus, PlanWindow } from '@/lib/rules/spend/plans';
import { number } from '@/lib/util/format';
import clsx from 'clsx';
import type { ReactNode } from 'react';

function WindowFigure({ window, pauses }: { window: PlanWindow; pauses: boolean }): ReactNode {
  const { label, usedPercent, resetsAt, limit, doubt, applies } = window;
  const atLimit = `${pauses && resetsAt ? 'Pauses' : 'Warns'} at ${number(limit)}%.`;
  return (
    <div className="min-w-0">
      <div className="flex justify-between gap-2">
        <span className="truncate">{label}</span>
        <b className="font-semibold tabular-nums">
          {usedPercent === null ? 'unknown' : `${Math.floor(usedPercent)}% used`}
        </b>
      </div>
      {usedPercent !== null && (
        <div aria-hidden className="bg-sunken my-1 h-1.5 overflow-hidden rounded-full">
          <div
            className={clsx('h-full', applies && usedPercent >= limit ? 'bg-act-fill' : 'bg-bar-good')}
            style={{ width: `${Math.min(100, usedPercent)}%` }}
          />
        </div>
      )}
      <p className="note">
        {resetsAt ? `Resets ${dateAndTime(resetsAt)}.` : 'No reset time is given.'}{' '}
        {doubt ?? (applies ? atLimit : 'This profile has not lately used that model.')}
      </p>
    </div>
  );
}

export function PlanPanel({ plans }: { plans: PlanStatus[] }): ReactNode {
  if (plans.length === 0) return null;
  return (
    <Panel title="Plans" aside="Asked of the provider every five minutes">
      {plans.map(({ profile, provider, plan, failure, windows, pauses }) =>
        failure ? (
          <Remark key={profile}>
            The plan of <b className="text-ink font-semibold">{profile}</b> is not known: {failure}.
          </Remark>
        ) : (
          <div key={profile} className="grid gap-x-6 gap-y-3 border-t px-4 py-3 sm:grid-cols-[12rem_1fr]">
            <div className="min-w-0">
              <h3 className="truncate font-semibold">{profile}</h3>
              <p className="note">{[provider, plan].filter(Boolean).join(' · ')}</p>
            </div>
            <div className="grid gap-x-6 gap-y-3 md:grid-cols-2">
              {windows.map((window, index) => (
                <WindowFigure key={index} window={window} pauses={pauses} />
              ))}
            </div>
          </div>
        ),
      )}
    </Panel>
  );
}
