import { countOf } from '@/components/incidents/count';
import { shownPauses, type ShownPause } from '@/components/pauses/shown';
import { limitAmount, scopeText, spendingText } from '@/lib/rules/pauses/wording';
import type { Snapshot } from '@/lib/contract/snapshot';
import { totalOf } from '@/lib/rules/spend/wording';
import { boardsText, incidentsOf, unlistedOf, type Incident } from '@/lib/rules/verdict/incidents';
import type { Condition } from '@/lib/rules/verdict/verdict';
import { sumOf, unique } from '@/lib/util/collections';
import { cut, dollars, number, plural, tokens } from '@/lib/util/format';

export const WALL_ROWS = 5;
/** Pauses take rows from other problems, but no more than these. */
const PAUSE_ROWS = 2;

export interface Hides {
  titles: boolean;
  money: boolean;
}

export interface WallRow extends Pick<Condition, 'kind' | 'severity' | 'since' | 'deadline'> {
  id: string;
  text: string;
  /** Whether `text` is a card's title, which needs the state's word before it. */
  isTitle: boolean;
  seenBy: string | null;
  cost: string | null;
  board: string;
}

export interface WallPause {
  id: number;
  isIncident: boolean;
  text: string;
  /** Whether spending has stopped, and why it was paused. */
  detail: string;
  until: number | null;
}

export interface WallFigure {
  label: string;
  /** Null when it is not known. */
  value: string | null;
  /** The window of a count that is not of the moment. */
  per?: string;
  /** Those of the count that differ, such as “4 paused”. */
  part?: string;
}

export interface WallContent {
  sentence: string;
  figures: WallFigure[];
  rows: WallRow[];
  pauses: WallPause[];
  /** What the rows have no room for; empty if they hold it all. */
  more: string;
}

function toRow(incident: Incident, hides: Hides): WallRow {
  const { id, kind, severity, text, predicate, card, since, deadline, acknowledged, cost } = incident;
  const title = predicate && !hides.titles ? card?.title : undefined;
  return {
    id,
    kind,
    severity,
    since,
    deadline,
    text: title ?? text,
    isTitle: title !== undefined,
    seenBy: acknowledged?.by ?? null,
    cost: cost?.usd && !hides.money && deadline === undefined ? shortDollars(cost.usd) : null,
    board: boardsText(incident),
  };
}

function toPause(pause: ShownPause, hides: Hides): WallPause {
  const { id, isIncident, title, by, until, guardrail, reason, limit, isUnseen, trouble, effect } = pause;
  const subject = title && !hides.titles ? `“${cut(title, 28)}”` : cut(scopeText(pause), 38);
  const state = isUnseen ? 'Spending is not known' : trouble ? 'Not wholly paused' : spendingText(effect);
  // A note can hold anything, and a guardrail's sentence holds money.
  const isPrivate = hides.money || (hides.titles && !guardrail);
  const why = limit
    ? `${limitAmount(limit.unit, limit.spent)} of ${limitAmount(limit.unit, limit.limit)} used`
    : reason;
  const detail = why && !isPrivate ? `${state} · ${why}` : state;
  return { id, isIncident, until, detail, text: `${subject} is paused by ${by}` };
}

/** At most six characters, so that it is never cut. */
const shortDollars = (usd: number): string => (usd < 100 ? dollars(usd) : `$${tokens(usd)}`);

function spentToday(days: NonNullable<Snapshot['today']>[], hides: Hides): WallFigure {
  const { usd, pricing } = totalOf(days);
  const measured = days.filter((day) => day.runs > 0 && day.tokens !== null);
  if (usd !== null && !hides.money)
    return { label: 'Spent today', value: `${pricing === 'partial' ? '≥' : ''}${shortDollars(usd)}` };
  if (measured.length === 0 && days.some(({ runs }) => runs > 0))
    return { label: hides.money ? 'Tokens today' : 'Spent today', value: null };
  const isPartial = days.some(({ runs, measuredRuns }) => measuredRuns < runs);
  return {
    label: 'Tokens today',
    value: `${isPartial ? '≥' : ''}${tokens(sumOf(measured, (day) => day.tokens ?? 0))}`,
  };
}

function figuresOf(snapshots: Snapshot[], isWhole: boolean, hides: Hides): WallFigure[] {
  const count = (label: string, of: (snapshot: Snapshot) => number | undefined): WallFigure => ({
    label,
    value: tokens(sumOf(snapshots, (snapshot) => of(snapshot) ?? 0)),
  });
  const paused = sumOf(snapshots, ({ running }) => running.filter(({ gate }) => gate === 'waiting').length);
  const figures = [
    { ...count('Running', ({ running }) => running.length), ...(paused > 0 && { part: `${tokens(paused)} paused` }) },
    count('Stopped', ({ blockedTotal }) => blockedTotal),
    { ...count('Rate limited', ({ recent }) => recent?.rateLimited), per: '24h' },
    { ...count('Silent reclaims', ({ recent }) => recent?.silentReclaims), per: '24h' },
    spentToday(
      snapshots.flatMap(({ today }) => today ?? []),
      hides,
    ),
  ];
  return isWhole ? figures : figures.map(({ label }) => ({ label, value: null }));
}

function sentenceOf(problems: Incident[], snapshots: Snapshot[]): string {
  const unread = problems.filter(({ severity }) => severity === 'unknown').flatMap(({ boards }) => boards);
  if (unread.length > 0) return `${plural(unique(unread.map(({ slug }) => slug)).length, 'board')} cannot be read`;
  if (problems.length > 0) return countOf(problems, snapshots).words;
  if (snapshots.length === 0) return 'No board to watch';
  if (snapshots.some(({ dispatcher }) => dispatcher?.state === 'paused')) return 'Hermes is paused';
  if (snapshots.some(({ pauses }) => pauses.length > 0)) return 'Nothing needs you';
  const running = snapshots.flatMap((snapshot) => snapshot.running);
  return running.some(({ progress }) => progress.state === 'unknown')
    ? `${plural(running.length, 'run is', 'runs are')} beating`
    : 'All clear';
}

/** `lesser` of the `more` are only to be watched, and so are not in the sentence's count. */
function moreText(more: number, lesser: number): string {
  if (more <= 0) return '';
  const kind = lesser === more ? ' to watch' : lesser > 0 ? ` (${number(lesser)} to watch)` : '';
  return `+${number(more)} more${kind}`;
}

/** What a wall shows of these boards. */
export function wallContent(snapshots: Snapshot[], missing: string[], hides: Hides): WallContent {
  const gone: Condition = { key: 'missing', kind: 'unreadable', severity: 'unknown', text: 'There is no such board' };
  const problems = incidentsOf([...missing.map((slug) => ({ slug, name: slug, conditions: [gone] })), ...snapshots]);
  const unlisted = unlistedOf(snapshots);
  const isWhole =
    snapshots.length > 0 &&
    missing.length === 0 &&
    snapshots.every(({ today, verdict }) => today && verdict !== 'unknown');
  const pauses = shownPauses(snapshots);
  const others = problems.filter(({ pauseId }) => pauseId === undefined);
  const pauseRows = Math.min(pauses.length, Math.max(PAUSE_ROWS, WALL_ROWS - others.length));
  const room = WALL_ROWS - pauseRows;
  const lesser = others.slice(room).filter(({ severity }) => severity === 'watch').length + unlisted.toWatch;
  return {
    pauses: pauses.slice(0, pauseRows).map((pause) => toPause(pause, hides)),
    sentence: sentenceOf(problems, snapshots),
    figures: figuresOf(snapshots, isWhole, hides),
    rows: others.slice(0, room).map((problem) => toRow(problem, hides)),
    more: moreText(
      others.length + pauses.length + unlisted.all - WALL_ROWS,
      problems[0]?.severity === 'watch' ? 0 : lesser,
    ),
  };
}
