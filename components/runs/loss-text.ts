import type { Ending } from '@/lib/hermes/facts';
import { endingText, isLost } from '@/lib/rules/runs/endings';

/** A run that ended well is a loss only as one of a loop. */
export const causeOf = ({ ending }: { ending: Ending }): string =>
  isLost(ending) ? endingText(ending) : `Rerun in a loop: ${endingText(ending).toLowerCase()}`;
