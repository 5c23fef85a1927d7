import { lazily } from '@/components/ui/lazily';
import type { ReactNode } from 'react';
import { Legend } from './legend';
import { Skeleton } from './loaded';
import type { BarsProps } from './stacked-bars';

// recharts is as large as the rest of the page, so it comes after the page is up.
const StackedBars = lazily(() => import('./stacked-bars'), Skeleton);

export function Chart({ label, ...bars }: BarsProps & { label: string }): ReactNode {
  return (
    <div className="border-t px-4 py-3">
      <div role="img" aria-label={label} className="h-44">
        <StackedBars {...bars} />
      </div>
      <Legend items={bars.series} className="note" />
    </div>
  );
}
