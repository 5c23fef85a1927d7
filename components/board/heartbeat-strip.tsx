import { serverNow, useTimed } from '@/lib/client/clock';
import { isEndangered } from '@/lib/rules/runs/forecast';
import { STRIP_MINUTES, type RunningCard } from '@/lib/rules/runs/running-cards';
import type { ReactNode } from 'react';

type Cell = 'before' | 'beat' | 'gap' | 'silence';

/** The last hour, a minute a bar: tall where the worker beat, low where it did not. */
export function HeartbeatStrip({ card }: { card: RunningCard }): ReactNode {
  const thisMinute = useTimed(() => Math.floor(serverNow() / 60));
  const firstMinute = Math.floor((card.startedAt ?? 0) / 60);
  const lastBeatMinute = card.lastHeartbeatAt === null ? -Infinity : Math.floor(card.lastHeartbeatAt / 60);

  const paths: Record<Cell, string[]> = { before: [], beat: [], gap: [], silence: [] };
  for (let index = 0; index < STRIP_MINUTES; index += 1) {
    const minute = thisMinute - STRIP_MINUTES + 1 + index;
    const hasBeat = card.beats[card.beats.length - 1 - (lastBeatMinute - minute)] === '1';
    const cell = hasBeat ? 'beat' : minute < firstMinute ? 'before' : minute > lastBeatMinute ? 'silence' : 'gap';
    paths[cell].push(`M${index * 3 + 1} 16v-${{ before: 2, beat: 16, gap: 5, silence: 5 }[cell]}`);
  }
  const alarm = isEndangered(card.risk) ? 'var(--act-fill)' : 'var(--watch-fill)';
  const colors = {
    before: 'var(--line)',
    beat: 'var(--edge)',
    gap: 'var(--edge)',
    silence: card.risk.level === 'ok' ? 'var(--edge)' : alarm,
  };
  const label = `Heartbeats in ${paths.beat.length} of the last ${STRIP_MINUTES} minutes`;
  return (
    <svg
      role="img"
      aria-label={label}
      viewBox="0 0 180 16"
      preserveAspectRatio="none"
      className="h-4 w-[120px]"
      strokeWidth={2}
    >
      {(Object.keys(paths) as Cell[]).map((cell) => (
        <path key={cell} d={paths[cell].join('')} stroke={colors[cell]} />
      ))}
    </svg>
  );
}
