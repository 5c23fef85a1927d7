'use client';

import { useBoardScope } from '@/components/shell/board-scope';
import { LivePage } from '@/components/shell/live-page';
import { RowLink } from '@/components/ui/card-link';
import { lazily } from '@/components/ui/lazily';
import { Loaded } from '@/components/ui/loaded';
import { More } from '@/components/ui/more';
import { Panel, Remark } from '@/components/ui/panel';
import { Ago } from '@/components/ui/time';
import type { Live } from '@/lib/client/live';
import { usePaging } from '@/lib/client/paging';
import { useSpend, usePages } from '@/lib/client/queries';
import type { WindowChoice } from '@/lib/client/windows';
import type { Snapshot } from '@/lib/contract/snapshot';
import type { WaveSummary } from '@/lib/contract/waves';
import { MULTIPLIERS } from '@/lib/rules/spend/run-cost';
import { lostText, totalOf, usdText } from '@/lib/rules/spend/wording';
import { number } from '@/lib/util/format';
import { wavePath } from '@/lib/util/paths';
import type { ReactNode } from 'react';
import { BlockerLine } from './blocker-line';
import { HandoffRates } from './handoff-rates';
import { SizingPanel } from './sizing-panel';
import { KIND_NAMES, MemberBar, multipleText } from './wave-parts';

const OverlapList = lazily(() => import('./overlap-list'));

const HISTORY: WindowChoice = { window: '90d', since: null, until: null };

interface RowProps {
  wave: WaveSummary;
  boardName: string | undefined;
  snapshot: Snapshot | undefined;
}

function WaveRow({ wave, boardName, snapshot }: RowProps): ReactNode {
  const { board, root, title, kind, createdAt, done, total, spend, lost, blocker } = wave;
  return (
    <li className="grid grid-cols-3 items-center gap-x-4 gap-y-1.5 tabular-nums md:grid-cols-[minmax(0,1fr)_12rem_7rem_9rem]">
      <div className="min-w-0 max-md:col-span-3">
        <RowLink href={wavePath(board, root)}>{title}</RowLink>
        <p className="note">
          {[KIND_NAMES[kind], boardName].filter(Boolean).join(' · ')} · begun <Ago at={createdAt} />
        </p>
      </div>
      <div className="grid gap-1">
        <MemberBar counts={wave.states} />
        <p className="note">
          {number(done)} of {number(total)} done
        </p>
      </div>
      <div className="text-right">
        {usdText(totalOf([spend]))}
        {lost.runs > 0 && <p className="note">{lostText(lost, spend)}</p>}
      </div>
      <div className="text-right">
        {wave.measuredMultiplier !== null && (
          <>
            {multipleText(wave)} a chat<p className="note">nominal {MULTIPLIERS.multiAgent}×</p>
          </>
        )}
      </div>
      {blocker && (
        <div className="col-span-full">
          <BlockerLine board={board} blocker={blocker} snapshot={snapshot} />
        </div>
      )}
    </li>
  );
}

function WaveRows({ board, live }: { board: string | null; live: Live }): ReactNode {
  const query = usePages('GET /api/waves', { board });
  const showMore = usePaging(query);
  return (
    <Loaded query={query}>
      {({ pages }) => (
        <Panel title="Jobs of several cards" count={pages[0]?.total} aside="Unfinished first">
          {pages[0]?.isComplete === false && (
            <Remark>A board is unreadable or still being read, so waves and their costs may be missing.</Remark>
          )}
          {pages[0]?.total === 0 && (
            <Remark>
              There is none yet. A swarm, a decomposition, cards that a worker makes, and cards that you link each show
              here as one job.
            </Remark>
          )}
          <ul className="rows">
            {pages
              .flatMap(({ waves }) => waves)
              .map((wave) => (
                <WaveRow
                  key={`${wave.board} ${wave.root}`}
                  wave={wave}
                  boardName={board || live.allBoards.length < 2 ? undefined : live.nameOf(wave.board)}
                  snapshot={live.snapshots.find(({ slug }) => slug === wave.board)}
                />
              ))}
          </ul>
          <More query={query} onClick={showMore}>
            Show more waves
          </More>
        </Panel>
      )}
    </Loaded>
  );
}

export function WavesPage(): ReactNode {
  const { board, live, picker } = useBoardScope();
  const { data: report } = useSpend(board, HISTORY);
  return (
    <LivePage live={live} title="Waves" controls={picker}>
      <WaveRows board={board} live={live} />
      {report && (
        <>
          {report.overlaps.length > 0 && <OverlapList overlaps={report.overlaps} />}
          <div className="grid items-start gap-4 lg:grid-cols-2">
            <SizingPanel report={report} />
            <HandoffRates rates={report.handoffs} />
          </div>
        </>
      )}
    </LivePage>
  );
}
