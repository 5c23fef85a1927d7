import type { Snapshot } from '@/lib/contract/snapshot';
import { groupBy, sumOf } from '@/lib/util/collections';
import { dollars, number, plural, tokens } from '@/lib/util/format';
import { bySeverity, type Condition, type Verdict } from './verdict';

export const WALL_ROWS = 5;

export interface Hides {
  titles: boolean;
  money: boolean;
}

export interface WallRow extends Pick<Condition, 'key' | 'text' | 'since' | 'deadline'> {
  tone: Verdict;
  board: string;
}

export interface WallFigure {
  label: string;
  /** Null when it is not known. */
  value: string | null;
}

export interface WallContent {
  sentence: string;
  figures: WallFigure[];
  rows: WallRow[];
  more: number;
  /** How many of those are only to be watched, and so are not in the sentence's count. */
  lesser: number;
}

type Placed = Condition & { board: string };

/** A budget or a fault of the server shows on every board, and is one problem. */
function problemsOf(snapshots: Snapshot[], missing: string[]): Placed[] {
  const placed = snapshots.flatMap(({ slug, name, conditions }) =>
    conditions.map((condition) => {
      const isShared = condition.kind === 'problem' || condition.kind === 'budget';
      return {
        ...condition,
        board: name,
        key: `${condition.key} ${isShared ? `${condition.severity} ${condition.text}` : slug}`,
      };
    }),
  );
  const gone = missing.map((board): Placed => ({
    key: board,
    kind: 'unreadable',
    severity: 'unknown',
    text: 'There is no such board',
    board,
  }));
  return [...groupBy([...gone, ...placed], ({ key }) => key).values()]
    .map((same) => (same.length > 1 ? { ...same[0], board: plural(same.length, 'board') } : same[0]))
    .sort(bySeverity);
}

function toRow(
  { key, kind, severity, text, card, since, deadline, acknowledged, board }: Placed,
  hides: Hides,
): WallRow {
  const named =
    card && !hides.titles ? `${kind === 'at_risk' ? 'At risk' : deadline ? 'Quiet' : 'Stuck'}: ${card.title}` : text;
  return {
    key,
    tone: severity,
    text: acknowledged ? `Seen by ${acknowledged.by}: ${named}` : named,
    board,
    since,
    deadline,
  };
}

function healthyRows(snapshots: Snapshot[], hides: Hides): WallRow[] {
  return snapshots.flatMap(({ slug, name, running, verdict }) =>
    running
      .filter(({ risk }) => risk.level === 'ok' && verdict !== 'unknown')
      .map(({ id, title, profile, startedAt }) => ({
        key: `${slug} ${id}`,
        tone: 'ok' as const,
        text: hides.titles ? `${profile ?? 'A worker'} is working` : title,
        board: name,
        since: startedAt ?? undefined,
      })),
  );
}

function spentToday(days: NonNullable<Snapshot['today']>[], hides: Hides): WallFigure {
  const worked = days.filter(({ runs }) => runs > 0);
  const unit =
    hides.money || (worked.length > 0 && worked.every((day) => day.usd === null && day.tokens !== null))
      ? 'tokens'
      : 'usd';
  const sum = sumOf(worked, (day) => day[unit] ?? 0);
  const isPartial = worked.some(
    (day) => day.measuredRuns < day.runs || (unit === 'usd' && ['partial', 'unpriced'].includes(day.pricing)),
  );
  const amount = unit === 'tokens' ? tokens(sum) : sum < 100 ? dollars(sum) : `$${tokens(sum)}`;
  const isKnown = worked.length === 0 || worked.some((day) => day[unit] !== null);
  return {
    label: unit === 'usd' ? 'Spent today, est.' : 'Tokens today',
    value: isKnown ? `${isPartial ? '≥' : ''}${amount}` : null,
  };
}

function figuresOf(snapshots: Snapshot[], isWhole: boolean, hides: Hides): WallFigure[] {
  const count = (label: string, of: (snapshot: Snapshot) => number | undefined): WallFigure => ({
    label,
    value: number(sumOf(snapshots, (snapshot) => of(snapshot) ?? 0)),
  });
  const figures = [
    count('Running', ({ running }) => running.length),
    count('Finished today', ({ today }) => today?.finished),
    count('Reclaimed, 24 h', ({ recent }) => recent?.silentReclaims),
    spentToday(
      snapshots.flatMap(({ today }) => today ?? []),
      hides,
    ),
  ];
  return isWhole ? figures : figures.map(({ label }) => ({ label, value: null }));
}

function sentenceOf(problems: Placed[], unlisted: number, snapshots: Snapshot[]): string {
  const severity = problems[0]?.severity;
  const same = problems.filter((problem) => problem.severity === severity);
  // A snapshot lists only its worst conditions, so the unlisted ones may be as bad.
  const atLeast = unlisted > 0 && same.length === problems.length ? 'Over ' : '';
  if (severity === 'unknown') return `${plural(groupBy(same, ({ board }) => board).size, 'board')} cannot be read`;
  if (severity === 'act') return `${atLeast}${plural(same.length, 'problem needs', 'problems need')} you`;
  if (severity === 'watch') return `${atLeast}${plural(same.length, 'thing')} to watch`;
  if (snapshots.length === 0) return 'No board to watch';
  return snapshots.some(({ dispatcher }) => dispatcher?.state === 'paused') ? 'Hermes is paused' : 'All clear';
}

/** What a wall shows of these boards. Healthy runs fill the rows that problems leave. */
export function wallContent(snapshots: Snapshot[], missing: string[], hides: Hides): WallContent {
  const problems = problemsOf(snapshots, missing);
  const unlisted = sumOf(snapshots, ({ conditions, conditionsTotal }) => conditionsTotal - conditions.length);
  const isWhole =
    snapshots.length > 0 &&
    missing.length === 0 &&
    snapshots.every(({ today, verdict }) => today && verdict !== 'unknown');
  return {
    sentence: sentenceOf(problems, unlisted, snapshots),
    figures: figuresOf(snapshots, isWhole, hides),
    rows: [...problems.map((problem) => toRow(problem, hides)), ...healthyRows(snapshots, hides)].slice(0, WALL_ROWS),
    more: Math.max(0, problems.length + unlisted - WALL_ROWS),
    lesser: problems
      .slice(WALL_ROWS)
      .filter(({ severity }) => severity === 'watch' && problems[0]?.severity !== severity).length,
  };
}
