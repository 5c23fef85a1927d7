import type { Snapshot } from '@/lib/contract/snapshot';
import { number } from '@/lib/util/format';
import type { ReactNode } from 'react';

export function BackfillProgress({ backfill: { isCopying, runsLeft, runs } }: Pick<Snapshot, 'backfill'>): ReactNode {
  if (!isCopying && runsLeft === 0) return null;
  return (
    <label className="note flex flex-wrap items-center gap-2">
      <progress className="accent-accent" {...(!isCopying && { value: runs - runsLeft, max: runs })} />
      {isCopying ? 'Reading the board’s history.' : `Measuring past runs: ${number(runsLeft)} to go.`} Totals are too
      low until that ends.
    </label>
  );
}
