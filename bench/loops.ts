// Plays recorded runs through SQLite and the product's reader and rule. docs/performance.md gives the file's format.
import { SimState } from '@/lib/demo/sim-state';
import { ReadError } from '@/lib/hermes/read-error';
import type { Connection } from '@/lib/hermes/connection';
import { Slice } from '@/lib/hermes/sessions/slice';
import { withStateFile } from '@/lib/hermes/sessions/state-file';
import { TailReader } from '@/lib/hermes/sessions/tail';
import { DEFAULT_THRESHOLDS } from '@/lib/rules/context';
import { judgeProgress } from '@/lib/rules/runs/progress';
import { groupBy, sumOf } from '@/lib/util/collections';
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { gunzipSync } from 'node:zlib';
import type { Recorder } from './record';

const START = 1_800_000_000;
const STEP_SECONDS = 10;

interface Run {
  outcome: string;
  steps: { calls: { name: string; args: unknown; result: string | null }[] }[];
}

interface Played {
  outcome: string;
  steps: number;
  /** Null if it was never called a loop. */
  stepsAfterWarning: number | null;
  isHeld: boolean;
  isWatched: boolean;
}

function play({ outcome, steps }: Run, writer: SimState, state: Connection): Played {
  const session = writer.worker('t_played', START);
  const reader = new TailReader(session);
  const played: Played = { outcome, steps: steps.length, stepsAfterWarning: null, isHeld: false, isWatched: false };
  steps.forEach(({ calls }, index) => {
    const now = START + (index + 1) * STEP_SECONDS;
    const made = calls.map(({ name, args, result }) => ({ name, input: JSON.stringify(args), result }));
    writer.reply(session, now, made);
    const tail = reader.read(new Slice(state, Infinity));
    if (tail === null || tail === 'behind') throw new Error('A played session could not be read.');
    const run = { startedAt: START, lastHeartbeatAt: now };
    const progress = judgeProgress(run, tail, { now, thresholds: DEFAULT_THRESHOLDS });
    if (progress.state === 'looping') played.stepsAfterWarning ??= steps.length - index - 1;
    played.isHeld ||= progress.isSure;
    played.isWatched ||= progress.sameFailure !== undefined;
  });
  return played;
}

/** The least and the most that each figure may be, on the runs that docs/performance.md credits. */
const TARGETS: Record<string, [number, number]> = {
  '`stuck` runs warned of': [12, Infinity],
  '`stuck` runs that would be held': [8, Infinity],
  '`stuck` steps after the warning': [75, Infinity],
  '`limit` runs warned of': [13, Infinity],
  '`succeeded` runs warned of': [0, 3],
  '`succeeded` runs that would be held': [0, 0],
  '`answered` runs warned of': [0, 0],
};

function report(played: Played[], record: Recorder): void {
  const note = (measure: string, value: number, unit: string): void => {
    const [least, most] = TARGETS[measure] ?? [];
    if (least === undefined || most === undefined) return record(measure, value, unit);
    const target = most === Infinity ? `${least} or more` : `${most} at most`;
    record(measure, value, `${unit} (target ${target}: ${value >= least && value <= most ? 'met' : 'MISSED'})`);
  };
  for (const [outcome, runs] of groupBy(played, (run) => run.outcome)) {
    const count = (what: string, holds: (run: Played) => boolean): void =>
      note(`\`${outcome}\` runs ${what}`, runs.filter(holds).length, ` of ${runs.length}`);
    count('warned of', (run) => run.stepsAfterWarning !== null);
    count('that would be held', (run) => run.isHeld);
    count('only watched', (run) => run.isWatched && run.stepsAfterWarning === null);
    const after = sumOf(runs, (run) => run.stepsAfterWarning ?? 0) / sumOf(runs, (run) => run.steps);
    if (outcome === 'stuck') note('`stuck` steps after the warning', 100 * after, '%');
  }
}

export function loops(file: string | undefined): (folder: string, record: Recorder) => void {
  if (!file) throw new Error('Name a file of runs: npm run bench -- loops FILE');
  // npm runs scripts from the project's folder.
  const bytes = readFileSync(resolve(process.env.INIT_CWD ?? '.', file));
  const lines = (file.endsWith('.gz') ? gunzipSync(bytes) : bytes).toString().split('\n');
  return (folder, record) => {
    const writer = new SimState(join(folder, 'state.db'), 'wal');
    const played = withStateFile(writer.file, (state) =>
      lines.filter((line) => line.trim()).map((line) => play(JSON.parse(line) as Run, writer, state)),
    );
    writer.db.close();
    if (played instanceof ReadError) throw played;
    report(played, record);
  };
}
