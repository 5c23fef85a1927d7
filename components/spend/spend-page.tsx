'use client';

import { BackfillProgress } from '@/components/board/backfill-progress';
import { useBoardScope } from '@/components/shell/board-scope';
import { LivePage } from '@/components/shell/live-page';
import { Loaded } from '@/components/ui/loaded';
import { Callout } from '@/components/ui/panel';
import { WindowPicker } from '@/components/ui/window-picker';
import { useSpend } from '@/lib/client/queries';
import { useWindowChoice, type WindowChoice } from '@/lib/client/windows';
import { withQuery } from '@/lib/util/paths';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { BudgetPanel } from './budget-panel';
import { BurnPanel, RunawayPanel } from './burn-panel';
import { HandoffRates, OverlapsPanel } from './left-behind';
import { SizingPanel } from './sizing-panel';
import { SlicePanel } from './slice-panel';
import { TotalsPanel } from './totals-panel';
import { WastePanel } from './waste-panel';

function Report({ board, choice }: { board: string | null; choice: WindowChoice }): ReactNode {
  return (
    <Loaded query={useSpend(board, choice)}>
      {(report) => (
        <>
          {report.problems.map(({ message }) => (
            <Callout key={message} tone="watch">
              {message}
            </Callout>
          ))}
          <BackfillProgress backfill={report.backfill} />
          <WastePanel report={report} />
          <TotalsPanel
            report={report}
            board={board}
            aside={
              <a
                className="button"
                href={withQuery('/api/spend.csv', {
                  board,
                  since: report.since,
                  until: report.until,
                  tz: report.timeZone,
                })}
              >
                <Download size={14} /> Export CSV
              </a>
            }
          />
          <div className="grid gap-4 lg:grid-cols-2">
            <div className="grid min-w-0 gap-4">
              <BudgetPanel budgets={report.budgets} />
              <BurnPanel report={report} />
            </div>
            <RunawayPanel runaways={report.runaways} />
            <SlicePanel by="Profile" slices={report.byProfile} unnamed="no profile" />
            <SlicePanel by="Model" slices={report.byModel} unnamed="not measured" />
            <SlicePanel by="Tenant" slices={report.byTenant} unnamed="no tenant" />
            <SlicePanel by="Board" slices={report.byBoard} unnamed="" />
          </div>
          <SizingPanel report={report} />
          <HandoffRates rates={report.handoffs} />
          <OverlapsPanel overlaps={report.overlaps} />
        </>
      )}
    </Loaded>
  );
}

export function SpendPage(): ReactNode {
  const { board, live, picker } = useBoardScope();
  const [choice, setChoice] = useWindowChoice('30d');
  const controls = (
    <div className="flex flex-wrap gap-2">
      {picker}
      <WindowPicker choice={choice} onChange={setChoice} />
    </div>
  );
  return (
    <LivePage live={live} title="Spend" controls={controls}>
      <Report board={board} choice={choice} />
    </LivePage>
  );
}
