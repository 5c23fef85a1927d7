import type { Pause } from '@/lib/contract/pauses';
import type { Snapshot } from '@/lib/contract/snapshot';
import { byWidth, pausesOf } from '@/lib/rules/pauses/pause';

export interface ShownPause extends Pause {
  /** A board that it reaches cannot be read, so its effect is not known. */
  isUnseen: boolean;
  /** It needs a person, or could not be carried out. */
  isIncident: boolean;
}

/** Each pause on these boards once: the widest first, and then those that are incidents. */
export function shownPauses(snapshots: Snapshot[]): ShownPause[] {
  return pausesOf(snapshots)
    .map((pause) => ({
      ...pause,
      isUnseen: snapshots.some(({ slug, verdict }) => verdict === 'unknown' && (pause.board ?? slug) === slug),
      isIncident: pause.needsPerson || pause.trouble !== null,
    }))
    .sort((a, b) => byWidth(a, b) || Number(b.isIncident) - Number(a.isIncident));
}
