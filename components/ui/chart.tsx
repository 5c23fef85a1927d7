import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import type { BarsProps } from './stacked-bars';

// recharts is as large as the rest of the page, so it comes after the page is up.
const StackedBars = dynamic(() => import('./stacked-bars'), { ssr: false });

export function Chart({ label, ...bars }: BarsProps & { label: string }): ReactNode {
  return (
    <div className="border-t px-4 py-3">
      <div role="img" aria-label={label} className="h-44">
        <StackedBars {...bars} />
      </div>
      <ul className="note mt-1 flex flex-wrap gap-x-3 gap-y-1">
        {bars.series.map(({ key, name, color }) => (
          <li key={key} className="flex items-center gap-1">
            <span className="size-2.5 rounded-xs" style={{ background: color }} />
            {name}
          </li>
        ))}
      </ul>
    </div>
  );
}
