import { lazily } from '@/components/ui/lazily';
import { useLastVisit, type LastVisit } from '@/lib/client/last-visit';
import type { ReactNode } from 'react';

const AwayLine = lazily(() => import('./away-line'));

export function Away({ board, visit }: { board: string | null; visit: LastVisit }): ReactNode {
  return visit.isUnread && visit.at !== null && <AwayLine board={board} since={visit.at} onDismiss={visit.dismiss} />;
}

export function AwayFromHome(): ReactNode {
  return <Away board={null} visit={useLastVisit(null)} />;
}
