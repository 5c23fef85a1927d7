import type { HistoryQuery } from '@/lib/contract/inputs';
import type { BoardHistory } from '@/lib/contract/snapshot';
import type { Boards } from '@/lib/monitor/handle';
import { soon } from '@/lib/monitor/patience';
import { HistorySum } from '@/lib/rules/runs/history';
import { requireBoard, windowOf } from '@/lib/service/lookup';
import { tzOffset } from '@date-fns/tz';
import { pagesOfRuns } from './runs';

const LISTED_RECLAIMS = 200;

export async function boardHistory(monitor: Boards, slug: string, query: HistoryQuery): Promise<BoardHistory> {
  const board = requireBoard(monitor, slug);
  await soon(() => !board.freshness.isCopying || !board.freshness.canSync);
  const { now, policy } = monitor;
  const { ledger, freshness } = board;
  const window = windowOf(query, now, 86400);
  const utcOffset = tzOffset(query.tz ?? policy.timeZone, new Date(now * 1000)) * 60;
  const sum = new HistorySum(window, { tariff: monitor.tariff(), reclaimLimit: LISTED_RECLAIMS, utcOffset });
  for await (const runs of pagesOfRuns([ledger], window, now)) sum.add(runs);
  return {
    ...sum.result(ledger.blockedCardsIn(window).length),
    isComplete: !freshness.isCopying && freshness.canSync,
  };
}
