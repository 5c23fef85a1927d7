import { useAddressedRuns } from '@/components/runs/addressed-runs';
import { Loaded } from '@/components/ui/loaded';
import { More } from '@/components/ui/more';
import type { Live } from '@/lib/client/live';
import { usePaging } from '@/lib/client/paging';
import { useReport } from '@/lib/client/report';
import type { Window } from '@/lib/rules/spend/calendar';
import { number } from '@/lib/util/format';
import { useEffect, type ReactNode } from 'react';
import { AdvicePanel } from './advice-panel';
import { FinishedPanel } from './finished-panel';
import { FlowPanel } from './flow-panel';
import { InterventionsPanel, LossesPanel } from './losses-panel';
import type { Scope } from './scope';
import { Summary } from './summary';
import { troubleIn, TroublePanel } from './trouble-panel';
import { WaitingPanel } from './waiting-panel';

interface BodyProps extends Window {
  board: string | null;
  live: Live;
  onExtend: () => void;
}

/** Changes when something begins or ceases to wait for a person. */
const waitingMark = ({ snapshots }: Live): string =>
  JSON.stringify(
    snapshots.map(({ verdict, blockedTotal, blocked, waiting, pauses }) => [
      verdict === 'unknown',
      blockedTotal,
      blocked.map(({ blockId }) => blockId),
      waiting.flatMap(({ hold, holdId }) => (hold ? holdId : [])),
      pauses.flatMap(({ id, needsPerson }) => (needsPerson ? id : [])),
    ]),
  );

export default function ReportBody({ board, live, since, until, onExtend }: BodyProps): ReactNode {
  const query = useReport(board, { since, until });
  const showMore = usePaging(query);
  const [runs, showRuns] = useAddressedRuns();
  const { refetch } = query;
  const mark = waitingMark(live);
  useEffect(() => void refetch(), [mark, refetch]);

  const scope: Scope = {
    board,
    tagOf: (slug) => (live.snapshots.every((own) => own.slug === slug) ? null : live.nameOf(slug)),
    openRuns: (title, filter) =>
      showRuns({
        title,
        filter: { board, ...(!board && !filter.runs && { archived: 'include' }), ...filter },
        since,
        until,
      }),
  };
  return (
    <Loaded query={query}>
      {({ pages }) => {
        const [report] = pages;
        const cards = pages.flatMap(({ finishedCards }) => finishedCards);
        return (
          report && (
            <>
              <Summary report={report} scope={scope} trouble={troubleIn(live)} onExtend={onExtend} />
              <TroublePanel live={live} />
              <WaitingPanel key={board} report={report} live={live} scope={scope} />
              <FinishedPanel report={report} cards={cards} scope={scope}>
                <More query={query} onClick={showMore}>
                  Show more cards ({number(cards.length)} of {number(report.finished)} shown)
                </More>
              </FinishedPanel>
              <div className="grid items-start gap-4 *:min-w-0 *:only:col-span-full empty:hidden lg:grid-cols-2">
                <LossesPanel report={report} scope={scope} />
                <InterventionsPanel report={report} scope={scope} />
              </div>
              <FlowPanel report={report} scope={scope} />
              <AdvicePanel report={report} scope={scope} />
              {runs}
            </>
          )
        );
      }}
    </Loaded>
  );
}
