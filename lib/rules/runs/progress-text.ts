import { duration, number, plural } from '@/lib/util/format';
import type { LoopKind } from './loops';
import { RECENT_CALLS_SECONDS, type Progress, type ProgressState } from './progress';

const ACTIVITIES = new Map([
  ['terminal', 'running commands'],
  ['write_file', 'editing'],
  ['patch', 'editing'],
  ['read_file', 'reading'],
  ['search_files', 'searching'],
  ['web_search', 'searching the web'],
  ['process', 'polling a job'],
  ['process_manage', 'polling a job'],
]);

function loopText({ loop = 'same_call', tool, cycle, repeats }: Progress): string {
  const texts: Record<LoopKind, string> = {
    same_call: `the same ${tool === 'terminal' ? 'command' : `${tool} call`} ${number(repeats)} times`,
    same_error: `${number(repeats)} tries, the same error`,
    same_answer: `${number(repeats)} tries, the same answer`,
    round: `going round ${number(cycle)} steps`,
    compaction: `compacted ${number(repeats)} times with nothing written`,
  };
  return texts[loop];
}

/** Finishes a sentence about the card. */
export const loopPredicate = (progress: Progress): string =>
  `${progress.isSubagent ? 'has a subagent that is' : 'is'} looping: ${loopText(progress)}`;

/** What a run is doing, in a few plain words. */
export function progressText(progress: Progress, now: number): string {
  const { state, tool, recentCalls, isSubagent } = progress;
  const lasted = duration(now - (progress.since ?? now));
  const calls = `${plural(recentCalls, 'call')} in ${RECENT_CALLS_SECONDS / 60} min`;
  const texts: Record<ProgressState, string> = {
    starting: 'starting',
    paused: `paused for ${lasted}`,
    working: tool ? `${ACTIVITIES.get(tool) ?? `using ${tool}`}, ${calls}` : 'thinking',
    waiting_on_subagent: `waiting on a subagent, ${calls}`,
    waiting_on_model: `waiting on the model for ${lasted}`,
    waiting_on_tool: `in one ${tool === 'terminal' ? 'command' : `${tool} call`} for ${lasted}`,
    frozen: `no heartbeat or call for ${lasted}`,
    looping: loopText(progress),
    unknown: 'its session cannot be seen',
  };
  return `${isSubagent ? 'subagent: ' : ''}${texts[state]}`;
}
