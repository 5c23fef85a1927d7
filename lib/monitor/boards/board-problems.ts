import { isWritable } from '@/lib/hermes/board/file';
import type { LiveBoard } from '@/lib/hermes/facts';
import { STATUSES } from '@/lib/hermes/pure/constants';
import { ReadError } from '@/lib/hermes/read-error';
import { STALE_DATA_SECONDS, type RuleContext } from '@/lib/rules/context';
import type { Dependencies } from '@/lib/rules/dispatch/dependencies';
import type { DispatcherState } from '@/lib/rules/dispatch/dispatcher-state';
import { problem, type RatedProblem } from '@/lib/rules/verdict/conditions';
import { isPresent, sumOf } from '@/lib/util/collections';
import { duration, plural } from '@/lib/util/format';
import type { BoardSource } from './board-source';

/** Hermes holds a lock for milliseconds; this long is worth a word. */
const NOTABLE_LOCK_SECONDS = 5;
const REPLACED_NOTICE_SECONDS = 10;
const CLOCK_TOLERANCE_SECONDS = 120;

export const READING_HISTORY = problem(
  'reading_history',
  'watch',
  'The board’s history is still being read',
  'Counts may be too low for a moment.',
);

export const NOT_YET_READ = problem(
  'not_yet_read',
  'unknown',
  'The board has not been read yet',
  'Lapsewatch has just started.',
);

export const OWN_FAILURE = problem(
  'internal',
  'unknown',
  'Lapsewatch failed',
  'The fault is not in your board. Its log has the details, and it keeps trying.',
);

function readProblem(source: BoardSource, damage: ReadError | null): RatedProblem | null {
  const failure = damage ?? source.failure;
  const age = source.ageSeconds ?? Infinity;
  if (!failure) return source.live ? null : NOT_YET_READ;
  if (failure.code === 'locked' && age < NOTABLE_LOCK_SECONDS) return null;
  const severity = failure.code === 'locked' && age < STALE_DATA_SECONDS ? 'watch' : 'unknown';
  const message = `${source.file} ${failure.message}. Lapsewatch keeps trying.`;
  return { code: failure.code, severity, brief: `The board’s file ${failure.message.split(/[:,]| \(/)[0]}`, message };
}

/** What looks wrong in a board's rows. */
export function contentProblems(
  live: LiveBoard,
  dependencies: Dependencies,
  dispatcher: DispatcherState,
  { now, release }: RuleContext,
): RatedProblem[] {
  const unknownStatuses = Object.entries(live.counts).filter(([status]) => !STATUSES.includes(status));
  const mayBeBroken = !release.mayParseTextTimes || dispatcher.state === 'stalled';
  const breaker = mayBeBroken && live.cards.find((card) => card.breaksSweep);
  const ahead = (live.activity.lastEventAt ?? 0) - now;
  const [deadlocked] = dependencies.deadlocked;
  return [
    breaker &&
      problem(
        'sweep_blocked',
        'act',
        'Text in a time cell breaks Hermes’s reclaim sweep',
        `Running card ${breaker.id} has it. Every tick can fail until the cell is corrected or the card is reclaimed.`,
      ),
    unknownStatuses.length > 0 &&
      problem(
        'unknown_status',
        'watch',
        `${plural(
          sumOf(unknownStatuses, ([, cards]) => cards),
          'card has',
          'cards have',
        )} a status that Hermes does not use`,
        `No dispatcher will move them: ${unknownStatuses
          .slice(0, 5)
          .map(([status]) => `“${status}”`)
          .join(', ')}.`,
      ),
    deadlocked !== undefined &&
      problem(
        'link_cycle',
        'act',
        `${plural(dependencies.deadlocked.size, 'card waits', 'cards wait')} on a cycle of links`,
        `They can never start. ${deadlocked} is one of them.`,
      ),
    ahead > CLOCK_TOLERANCE_SECONDS &&
      problem(
        'clock_skew',
        'watch',
        'The board’s newest event is in the future',
        `It is ${duration(ahead)} ahead of Lapsewatch’s clock, so countdowns may be wrong.`,
      ),
  ].filter(isPresent);
}

/** What cannot be read, or looks wrong, in one board's file. */
export function boardProblems(source: BoardSource, damage: ReadError | null, isReadOnly: boolean): RatedProblem[] {
  const { live, oddCells, gaps, storage } = source;
  const examples = oddCells?.examples.map(({ cardId, column }) => `${column} of ${cardId}`).join(', ');
  return [
    readProblem(source, damage),

    (source.secondsSinceReplaced ?? Infinity) < REPLACED_NOTICE_SECONDS &&
      problem(
        'replaced',
        'watch',
        'The board’s file was just replaced',
        'Lapsewatch now reads the new one, and keeps the old history.',
      ),
    live &&
      !source.failure &&
      !isReadOnly &&
      !isWritable(source.file) &&
      problem(
        'read_only_folder',
        'watch',
        'The board’s file or folder is read-only',
        'Cards cannot be unblocked. If that is intended, start Lapsewatch with --read-only.',
      ),
    oddCells &&
      oddCells.count > 0 &&
      problem(
        'odd_cells',
        'watch',
        `${plural(oddCells.count, 'cell holds', 'cells hold')} a value of the wrong kind`,
        `Their rows are kept and read as well as they can be. For example: ${examples}.`,
      ),
    gaps.length > 0 &&
      problem(
        'missing_columns',
        'watch',
        'The board lacks some columns',
        gaps
          .map(({ table, columns, affects }) => `Without ${columns.join(', ')} in ${table}, ${affects} are incomplete.`)
          .join(' '),
      ),
    storage?.isRisky &&
      problem(
        'risky_file_system',
        null,
        `The board is in WAL mode on ${storage.fileSystem}`,
        'WAL is safe only when every process that opens the file runs on one kernel.',
      ),
  ].filter(isPresent);
}
