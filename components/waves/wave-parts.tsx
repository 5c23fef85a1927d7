import { ENDING_COLORS } from '@/components/ui/states';
import { TONE_COLORS } from '@/components/ui/tone-colors';
import type { WaveSummary } from '@/lib/contract/waves';
import type { WaveKind } from '@/lib/rules/waves/membership';
import { unique } from '@/lib/util/collections';
import { number } from '@/lib/util/format';
import type { ReactNode } from 'react';

export const KIND_NAMES: Record<WaveKind, string> = {
  swarm: 'Swarm',
  decomposition: 'Decomposition',
  fanout: 'Fan-out',
  linked: 'Linked cards',
};

const WAITING = 'var(--line)';
const STATE_COLORS = new Map([
  ['done', ENDING_COLORS.finished],
  ['dropped', ENDING_COLORS.handed_off],
  ['running', TONE_COLORS.ok],
  ['paused', TONE_COLORS.paused],
  ...['to watch', 'triage'].map((state) => [state, TONE_COLORS.watch] as const),
  ...['in trouble', 'blocked', 'stuck', 'cannot start'].map((state) => [state, TONE_COLORS.act] as const),
]);
export const stateColor = (state: string): string => STATE_COLORS.get(state) ?? WAITING;

export const multipleText = ({ measuredMultiplier: times, spend }: WaveSummary): string =>
  times === null
    ? 'not measured'
    : `${spend.measuredRuns < spend.runs ? '≥ ' : ''}${times < 10 ? times.toFixed(1) : number(times)}×`;

export function MemberBar({ counts }: { counts: WaveSummary['states'] }): ReactNode {
  const states = unique([...STATE_COLORS.keys(), ...Object.keys(counts)]).filter((state) => counts[state]);
  const label = states.map((state) => `${counts[state]} ${state}`).join(', ');
  return (
    <div role="img" aria-label={label} title={label} className="flex h-2.5 w-full gap-px overflow-hidden rounded-full">
      {states.map((state) => (
        <div key={state} className="min-w-1" style={{ flex: counts[state], background: stateColor(state) }} />
      ))}
    </div>
  );
}
