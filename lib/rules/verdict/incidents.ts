import type { Snapshot } from '@/lib/contract/snapshot';
import { lastReset } from '@/lib/rules/stops/groups';
import { groupBy, sumOf } from '@/lib/util/collections';
import { plural } from '@/lib/util/format';
import { bySeverity, type Condition } from './verdict';

/** A cause, on however many boards it shows. */
export interface Incident extends Condition {
  /** The same for as long as the cause lasts. `key` is unique only within a board. */
  id: string;
  boards: [BoardName, ...BoardName[]];
}

type BoardName = Pick<Snapshot, 'slug' | 'name'>;

/** A profile's key, the gateway, a budget and a fault of the server belong to no one board. */
export const spansBoards = ({ kind }: Pick<Condition, 'kind'>): boolean =>
  ['credentials', 'stalled', 'budget', 'problem'].includes(kind);

export const stopText = ({ cards, phrase }: NonNullable<Condition['stop']>): string =>
  `${plural(cards, 'card')} stopped: ${phrase}`;

function merged(same: [Incident, ...Incident[]]): Incident {
  const worst = same.toSorted(bySeverity)[0] ?? same[0];
  const stop = worst.stop && {
    ...worst.stop,
    cards: sumOf(same, (own) => own.stop?.cards ?? 0),
    behind: sumOf(same, (own) => own.stop?.behind ?? 0),
  };
  return {
    ...worst,
    ...(same.length > 1 && { wave: undefined }),
    ...(stop && { stop, text: stopText(stop), resetsAt: lastReset(same) }),
    boards: [worst.boards[0], ...same.filter((own) => own !== worst).flatMap(({ boards }) => boards)],
  };
}

/** Worst first. */
export function incidentsOf(snapshots: Pick<Snapshot, 'slug' | 'name' | 'conditions'>[]): Incident[] {
  const placed = snapshots.flatMap(({ slug, name, conditions }) =>
    conditions.map((condition): Incident => ({
      ...condition,
      boards: [{ slug, name }],
      id: `${condition.key} ${spansBoards(condition) ? (condition.stop ? '' : condition.text) : slug}`,
    })),
  );
  return [...groupBy(placed, ({ id }) => id).values()].map(merged).sort(bySeverity);
}

export const boardsText = ({ boards }: Incident): string =>
  boards.length > 1 ? plural(boards.length, 'board') : boards[0].name;
