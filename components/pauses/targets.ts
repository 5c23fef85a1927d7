import type { Pause } from '@/lib/contract/pauses';

/** What a person can pause. */
export interface Target extends Pick<Pause, 'scope' | 'board' | 'profile' | 'cardId'> {
  /** Follows "Pause". */
  name: string;
}

const EVERYWHERE = { board: null, profile: null, cardId: null };

export const HOME: Target = { ...EVERYWHERE, scope: 'home', name: 'all work' };

export const boardTarget = ({ slug, name }: { slug: string; name: string }): Target => ({
  ...EVERYWHERE,
  scope: 'board',
  board: slug,
  name: `the board ${name}`,
});

export const profileTarget = (profile: string): Target => ({
  ...EVERYWHERE,
  scope: 'profile',
  profile,
  name: `the profile ${profile}`,
});

export const waveTarget = (board: string, { root, title }: { root: string; title: string }): Target => ({
  ...EVERYWHERE,
  scope: 'wave',
  board,
  cardId: root,
  name: `the wave “${title}”`,
});

export const cardTarget = (board: string, { id, title }: { id: string; title: string }): Target => ({
  ...EVERYWHERE,
  scope: 'card',
  board,
  cardId: id,
  name: `“${title}”`,
});

export const isPaused = (target: Target, pauses: Pause[]): boolean =>
  pauses.some((pause) => (['scope', 'board', 'profile', 'cardId'] as const).every((key) => pause[key] === target[key]));
