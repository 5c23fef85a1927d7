import RunsDialog from '@/components/runs/runs-dialog';
import type { LimitName, LimitPreview } from '@/lib/contract/set-up';
import { dollars, number, plural } from '@/lib/util/format';
import { useState, type ComponentProps, type ReactNode } from 'react';

type Opened = Omit<ComponentProps<typeof RunsDialog>, 'onClose'>;

/** What one limit would have done, each count opening its runs. */
export function LimitEffect({ name, preview }: { name: LimitName; preview: LimitPreview }): ReactNode {
  const [opened, open] = useState<Opened | null>(null);
  const { since, until, limits, runs, unmeasuredRuns, unpricedRuns } = preview;
  const effect = limits[name];
  if (!effect || runs === 0) return null;
  const { usd, lostRuns, lostUsdBeyond, finishedRuns, isReachedNow } = effect;
  const link = (text: string, title: string, filter: Opened['filter']): ReactNode => (
    <button
      type="button"
      className="link"
      onClick={() => open({ title, since, until, filter: { ...filter, past: `${name}:${usd}` } })}
    >
      {text}
    </button>
  );
  const [limit, beyond] = [dollars(usd), dollars(lostUsdBeyond)];
  return (
    <>
      {lostRuns + finishedRuns === 0 ? (
        `Last 30 days: would have paused no lost or finished run${unmeasuredRuns + unpricedRuns > 0 ? ' whose cost is known' : ''}.`
      ) : (
        <>
          Last 30 days: would have stopped{' '}
          {lostRuns === 0 ? (
            'no lost run'
          ) : (
            <>
              {link(plural(lostRuns, 'lost run'), `Lost runs that spent ${beyond} beyond a limit of ${limit}`, {
                only: 'lost',
              })}{' '}
              {beyond} sooner
            </>
          )}
          , and paused{' '}
          {finishedRuns === 0
            ? 'none that went on to finish'
            : link(`${number(finishedRuns)} that went on to finish`, `Finished runs that ${limit} would have paused`, {
                only: 'kept',
                ending: 'completed',
              })}
          .
        </>
      )}
      {isReachedNow && (
        <strong className="text-watch"> {name === 'day_usd' ? 'Today' : 'This month'} has already reached it.</strong>
      )}
      {opened && <RunsDialog {...opened} onClose={() => open(null)} />}
    </>
  );
}

/** What the preview could not see. */
export function blindSpots({ runs, unmeasuredRuns, unpricedRuns, isPartial }: LimitPreview): string {
  return [
    runs === 0 && 'No run has ended in the last 30 days, so there is nothing to try a limit on.',
    unmeasuredRuns > 0 &&
      `${number(unmeasuredRuns)} of the last 30 days’ ${plural(runs, 'run')} could not be measured.`,
    unpricedRuns > 0 && `${plural(unpricedRuns, 'run')} used a model with no price.`,
    unmeasuredRuns + unpricedRuns > 0 && 'No limit in dollars counts that spend.',
    isPartial && 'Some of the history has not been read yet.',
  ]
    .filter(Boolean)
    .join(' ');
}
