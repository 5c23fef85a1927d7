import type { Tone } from './states';

export const TONE_COLORS: Record<Tone, string> = {
  paused: 'var(--bar-paused)',
  ok: 'var(--ok)',
  act: 'var(--act-fill)',
  watch: 'var(--watch-fill)',
  unknown: 'var(--unknown)',
};
