import { ReleaseButton } from '@/components/steer/steer-button';
import { CardLink } from '@/components/ui/card-link';
import { ENDING_COLORS } from '@/components/ui/states';
import type { WaveSummary } from '@/lib/contract/waves';
import type { Blocker } from '@/lib/rules/waves/blockers';
import type { WaveKind } from '@/lib/rules/waves/membership';
import { unique } from '@/lib/util/collections';
import { number, plural } from '@/lib/util/format';
import { cardPath } from '@/lib/util/paths';
import { OctagonAlert } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';

export const KIND_NAMES: Record<WaveKind, string> = {
  swarm: 'Swarm',
  decomposition: 'Decomposition',
  fanout: 'Fan-out',
  linked: 'Linked cards',
};

const WAITING = 'var(--line)';
const STATUS_COLORS = new Map([
  ['done', ENDING_COLORS.finished],
  ['dropped', ENDING_COLORS.handed_off],
  ['running', 'var(--ok)'],
  ['blocked', 'var(--act-fill)'],
  ['triage', 'var(--watch-fill)'],
]);
export const statusColor = (status: string): string => STATUS_COLORS.get(status) ?? WAITING;

export const multipleText = ({ measuredMultiplier: times, spend }: WaveSummary): string =>
  times === null
    ? 'not measured'
    : `${spend.measuredRuns < spend.runs ? '≥ ' : ''}${times < 10 ? times.toFixed(1) : number(times)}×`;

export function MemberBar({ counts }: { counts: WaveSummary['standings'] }): ReactNode {
  const statuses = unique([...STATUS_COLORS.keys(), ...Object.keys(counts)]).filter((status) => counts[status]);
  const label = statuses.map((status) => `${counts[status]} ${status}`).join(', ');
  return (
    <div role="img" aria-label={label} title={label} className="flex h-2.5 w-full gap-px overflow-hidden rounded-full">
      {statuses.map((status) => (
        <div key={status} style={{ flex: counts[status], background: statusColor(status) }} />
      ))}
    </div>
  );
}

const ACTIONS = { answer: 'Answer', unblock: 'Unblock…', look: 'Look' };

export function BlockerLine({ board, blocker }: { board: string; blocker: Blocker }): ReactNode {
  const { id, title, reason, action, isOutside, behind } = blocker;
  const facts = [
    isOutside && 'outside this wave',
    reason,
    behind > 0 && `${plural(behind, 'card waits', 'cards wait')} behind`,
  ];
  return (
    <div className="flex items-center gap-2">
      <OctagonAlert size={16} className="text-act shrink-0" />
      <p className="min-w-0 flex-1 wrap-anywhere">
        Held up by <CardLink board={board} id={id} title={title} />{' '}
        <span className="text-muted">· {facts.filter(Boolean).join(' · ')}</span>
      </p>
      {action === 'release' ? (
        <ReleaseButton board={board} card={blocker} />
      ) : (
        <Link className="button" prefetch={false} href={cardPath(board, id)}>
          {ACTIONS[action]}
        </Link>
      )}
    </div>
  );
}
