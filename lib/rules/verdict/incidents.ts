import type { Snapshot } from '@/lib/contract/snapshot';
import { lastReset, stopText } from '@/lib/rules/stops/groups';
import { groupBy, sumOf } from '@/lib/util/collections';
import { plural } from '@/lib/util/format';
import { bySeverity, type Condition } from './verdict';

/** A cause, on however many boards it shows. */
export interface Incident extends Condition {
  /** The same for as long as the cause lasts; open alerts are stored under it. `key` is unique only within a board. */
  id: string;
  boards: [BoardName, ...BoardName[]];
}

type BoardName = Pick<Snapshot, 'slug' | 'name'>;

/** A profile's key, a provider's limit, the gateway, a budget and a fault of the server belong to no one board. */
export const spansBoards = ({ kind, key }: Pick<Condition, 'kind' | 'key'>): boolean =>
  ['credentials', 'rate_limit', 'stalled', 'budget', 'problem', 'paused', 'unfinished_action'].includes(kind) &&
  !['problem:link_cycle', 'problem:sweep_blocked'].includes(key);

function idOf(condition: Condition, slug: string): string {
  const { kind, key, text } = condition;
  if (!spansBoards(condition)) return `${slug}:${kind === 'unreadable' ? kind : key}`;
  return kind === 'problem' ? `${key} ${text}` : key.replace(/^stopped:/, '');
}

export const tallied = (tally: NonNullable<Condition['tally']>): Pick<Condition, 'tally' | 'text'> => ({
  tally,
  text: `${tally.lead} ${plural(tally.cards, tally.one, tally.many)}`,
});

function merged(same: [Incident, ...Incident[]]): Incident {
  const worst = same.toSorted(bySeverity)[0] ?? same[0];
  const stop = worst.stop && {
    ...worst.stop,
    cards: sumOf(same, (own) => own.stop?.cards ?? 0),
    behind: sumOf(same, (own) => own.stop?.behind ?? 0),
  };
  return {
    ...worst,
    ...(same.length > 1 && { wave: undefined, cards: undefined, resetsAt: lastReset(same) }),
    ...(worst.tally && tallied({ ...worst.tally, cards: sumOf(same, (own) => own.tally?.cards ?? 0) })),
    ...(stop && { stop, text: stopText(stop.cards, stop.phrase) }),
    boards: [worst.boards[0], ...same.filter((own) => own !== worst).flatMap(({ boards }) => boards)],
  };
}

/** The one list behind pages, the wall, alerts, metrics and the digest. Worst first. */
export function incidentsOf(snapshots: Pick<Snapshot, 'slug' | 'name' | 'conditions'>[]): Incident[] {
  const placed = snapshots.flatMap(({ slug, name, conditions }) =>
    conditions.map((condition): Incident => ({
      ...condition,
      boards: [{ slug, name }],
      id: idOf(condition, slug),
    })),
  );
  return [...groupBy(placed, ({ id }) => id).values()].map(merged).sort(bySeverity);
}

/** From the server's whole lists, where a snapshot's are cut. */
export const incidentsOn = (boards: (BoardName & { state: { conditions: Condition[] } })[]): Incident[] =>
  incidentsOf(boards.map(({ slug, name, state }) => ({ slug, name, conditions: state.conditions })));

export const boardsText = ({ boards }: Incident): string =>
  boards.length > 1 ? plural(boards.length, 'board') : boards[0].name;

/** A snapshot lists only its worst conditions. The rest are known to be mild only if its last listed one is. */
export function unlistedOf(snapshots: Pick<Snapshot, 'conditions' | 'conditionsTotal'>[]): {
  all: number;
  toWatch: number;
} {
  const count = (some: typeof snapshots): number =>
    sumOf(some, ({ conditions, conditionsTotal }) => conditionsTotal - conditions.length);
  return {
    all: count(snapshots),
    toWatch: count(snapshots.filter(({ conditions }) => conditions.at(-1)?.severity === 'watch')),
  };
}
