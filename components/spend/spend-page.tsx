'use client';

import { BackfillProgress } from '@/components/board/backfill-progress';
import type { OpenRuns } from '@/components/runs/runs-dialog';
import { useBoardScope } from '@/components/shell/board-scope';
import { useAddressedRuns } from '@/components/runs/addressed-runs';
import { LivePage } from '@/components/shell/live-page';
import { lazily } from '@/components/ui/lazily';
import { Loaded } from '@/components/ui/loaded';
import { Callout } from '@/components/ui/panel';
import { WindowPicker } from '@/components/ui/window-picker';
import { useSpend } from '@/lib/client/queries';
import { boundsOf, useWindowChoice, type WindowChoice } from '@/lib/client/windows';
import type { SpendReport } from '@/lib/contract/spend';
import type { Window } from '@/lib/rules/spend/calendar';
import { withQuery } from '@/lib/util/paths';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { Breakdown } from './breakdown';
import { Changes } from './changes';
import { DayChart } from './day-chart';
import { Headline, Provenance } from './headline';
import { PlanPanel } from './plan-panel';
import { WastePanel } from './waste-panel';

const EstimatesPanel = lazily(() => import('./estimates-panel'));

interface ReportProps {
  report: SpendReport;
  board: string | null;
  isOpenEnded: boolean;
  nameOf: (slug: string) => string;
}

function Report({ report, board, isOpenEnded, nameOf }: ReportProps): ReactNode {
  const [runs, showRuns] = useAddressedRuns();
  // A run that is still going counts at the present moment, which has passed the report's end by the time of a click.
  const endOf = ({ until }: Window): number | null => (isOpenEnded && until >= report.until ? null : until);
  const open: OpenRuns = (title, filter, window = report, other) =>
    showRuns({
      title,
      filter: { board, ...(!board && { archived: 'include' }), ...filter },
      since: window.since,
      until: endOf(window),
      other,
    });
  const csv = withQuery('/api/spend.csv', { board, since: report.since, until: endOf(report), tz: report.timeZone });
  return (
    <>
      {report.problems.map(({ message }) => (
        <Callout key={message} tone="watch">
          {message}
        </Callout>
      ))}
      {runs}
      <BackfillProgress backfill={report.backfill} />
      <Headline report={report} nameOf={nameOf} />
      {report.total.runs + report.compared.runs === 0 ? (
        <p className="text-muted">No run falls in this window.</p>
      ) : (
        <>
          <div className="grid gap-4 lg:grid-cols-[3fr_2fr] *:min-w-0">
            <DayChart
              report={report}
              board={board}
              aside={
                <a className="button" href={csv}>
                  <Download size={14} /> Export CSV
                </a>
              }
            />
            <Changes report={report} open={open} />
          </div>
          <EstimatesPanel
            estimates={{ ...report.baseline, ...report.estimates }}
            measured={{ window: report.total, lost: report.waste.lost }}
          />
          <Breakdown report={report} open={open} nameOf={nameOf} />
          <WastePanel report={report} open={open} />
          <Provenance report={report} />
        </>
      )}
    </>
  );
}

/** It is mounted once the server has been heard from, because "the last 30 days" goes by the server's clock. */
function LoadedReport({
  board,
  choice,
  nameOf,
}: Pick<ReportProps, 'board' | 'nameOf'> & { choice: WindowChoice }): ReactNode {
  return (
    <Loaded query={useSpend(board, choice)}>
      {(report) => (
        <Report report={report} board={board} isOpenEnded={boundsOf(choice).until === null} nameOf={nameOf} />
      )}
    </Loaded>
  );
}

export function SpendPage(): ReactNode {
  const { board, live, picker } = useBoardScope();
  const [choice, setChoice, complaint] = useWindowChoice('30d');
  const controls = (
    <div className="flex flex-wrap gap-2">
      {picker}
      <WindowPicker choice={choice} onChange={setChoice} />
    </div>
  );
  return (
    <LivePage live={live} title="Spend" controls={controls}>
      {complaint && <Callout tone="watch">{complaint}</Callout>}
      <PlanPanel plans={live.snapshots[0]?.plans ?? []} />
      <LoadedReport board={board} choice={choice} nameOf={live.nameOf} />
    </LivePage>
  );
}
