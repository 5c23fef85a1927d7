// Which release of Hermes does what. A board stores no version, so its newest column dates it.

/** Oldest first. A row's `marker` is a column that proves that release or a later one. */
const RELEASES = [
  { label: '0.14 or older', marker: 'tasks.id', adds: [] },
  { label: '0.15', marker: 'tasks.branch_name', adds: ['hasStaleSweep', 'hasGuards'] },
  { label: '0.16 to 0.19', marker: 'tasks.goal_mode', adds: ['hasWedgedRule'] },
  { label: '0.16 to 0.19', marker: 'tasks.block_kind', adds: [] },
  { label: '0.20', marker: 'tasks.provider_override', adds: ['hasOrphanRule', 'dispatchesReviews', 'countsCapsApart'] },
  {
    label: '0.21 or newer',
    marker: 'tasks.worker_started_at',
    adds: [
      'guardsReviews',
      'hasDefaultCap',
      'sharesCapAcrossBoards',
      'countsExpiry',
      'narrowsBlockerGuard',
      'liftsPullRequestGuard',
      'hasDispatchProfiles',
    ],
  },
] as const;

export type Capability = (typeof RELEASES)[number]['adds'][number];

/** What the newest Hermes that opened a board does. */
export type Release = { label: string } & Record<Capability, boolean>;

export function releaseOf(board: { has: (table: string, column: string) => boolean }): Release {
  const newest = RELEASES.findLastIndex(({ marker }) => board.has(...(marker.split('.') as [string, string])));
  const capabilities = RELEASES.flatMap(({ adds }, index) => adds.map((name) => [name, index <= newest]));
  return {
    label: RELEASES[newest]?.label ?? 'unknown',
    ...(Object.fromEntries(capabilities) as Record<Capability, boolean>),
  };
}
