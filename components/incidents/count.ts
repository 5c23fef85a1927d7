import type { Snapshot } from '@/lib/contract/snapshot';
import { unlistedOf, type Incident } from '@/lib/rules/verdict/incidents';
import { number, plural } from '@/lib/util/format';

/** How much is wrong, for a headline. `lesser` counts the things to watch that its words leave out. */
export function countOf(incidents: Incident[], snapshots: Snapshot[]): { words: string; lesser: number } {
  const unlisted = unlistedOf(snapshots);
  const urgent = incidents.filter(({ severity }) => severity === 'act').length;
  const toWatch = incidents.length - urgent + unlisted.toWatch;
  if (urgent === 0) return { words: `${plural(toWatch, 'thing')} to watch`, lesser: 0 };
  // A snapshot lists only its worst conditions, so the unlisted ones may be as bad.
  const problems =
    unlisted.all > unlisted.toWatch
      ? `${number(urgent)}+ problems need`
      : plural(urgent, 'problem needs', 'problems need');
  return { words: `${problems} you`, lesser: toWatch };
}
