/** Workers beat about once a minute, so a pause this long is a gap. */
export const GAP_SECONDS = 300;

export interface Stretch {
  isGap: boolean;
  from: number;
  to: number;
}

/** Splits a run into stretches of steady heartbeats and the gaps between them. */
export function stretchesOf(startedAt: number, beats: number[], endedAt: number): Stretch[] {
  const stretches: Stretch[] = [];
  let from = startedAt;
  for (const to of [...beats.filter((at) => at > startedAt && at < endedAt).sort((a, b) => a - b), endedAt]) {
    const isGap = to - from >= GAP_SECONDS;
    const last = stretches.at(-1);
    if (last && !last.isGap && !isGap) last.to = to;
    else stretches.push({ isGap, from, to });
    from = to;
  }
  return stretches;
}
