import { CardLink } from '@/components/ui/card-link';
import { Loaded } from '@/components/ui/loaded';
import { More } from '@/components/ui/more';
import { Remark } from '@/components/ui/panel';
import { Ago } from '@/components/ui/time';
import type { Paged } from '@/lib/client/queries';
import type { ListedRun, RunList } from '@/lib/contract/runs';
import { endingText, isLost, isSilentReclaim } from '@/lib/rules/runs/endings';
import { usdText } from '@/lib/rules/spend/wording';
import { sumOf } from '@/lib/util/collections';
import { duration, number } from '@/lib/util/format';
import type { ReactNode } from 'react';

function RunRow({ run }: { run: ListedRun }): ReactNode {
  const { board, cardId, runId, title, profile, startedAt, endedAt, ending, exitCode, counted, isRepeat, spend } = run;
  const facts = [
    runId === null
      ? 'Hermes gave up on it, or it was blocked while idle'
      : ending
        ? endingText(ending, exitCode)
        : 'Running',
    isRepeat && 'a repeat',
    profile,
    run.isArchived && 'on an archived board',
    spend && endedAt !== null && `${isLost(ending) ? 'threw away' : 'ran'} ${duration(endedAt - startedAt)}`,
    isSilentReclaim(ending) && (counted ? 'counted as a failure' : 'not counted by Hermes'),
  ];
  return (
    <li className="flex items-baseline justify-between gap-3">
      <div className="min-w-0">
        <CardLink board={board} id={cardId} title={title} isArchived={run.isArchived} />
        <p className="note">{facts.filter(Boolean).join(' · ')}</p>
      </div>
      <div className="shrink-0 text-right tabular-nums">
        {spend && usdText(spend)}
        <p className="note">
          <Ago at={endedAt ?? startedAt} />
        </p>
      </div>
    </li>
  );
}

export function RunRows({ query, onMore }: { query: Paged<RunList>; onMore: () => void }): ReactNode {
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <>
          {pages[0]?.total === 0 && <Remark>There are none in this window.</Remark>}
          <ul className="rows">
            {pages
              .flatMap(({ runs }) => runs)
              .map((run, index) => (
                <RunRow key={index} run={run} />
              ))}
          </ul>
          <More query={query} onClick={onMore}>
            Show more runs ({number(sumOf(pages, ({ runs }) => runs.length))} of {number(pages[0]?.total ?? 0)} shown)
          </More>
        </>
      )}
    </Loaded>
  );
}
