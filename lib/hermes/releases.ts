// Which release of Hermes does what. A board stores no version, so its newest column dates it.

/** Oldest first. A row's `markers` are columns that prove that release or a later one. */
const RELEASES = [
  { label: '0.14 or older', markers: ['tasks.id'], adds: [] },
  { label: '0.15', markers: ['tasks.branch_name'], adds: ['hasStaleSweep', 'hasGuards'] },
  { label: '0.16 or 0.17', markers: ['tasks.goal_mode'], adds: ['hasWedgedRule'] },
  { label: '0.18 to 0.19.0', markers: ['tasks.block_kind'], adds: [] },
  { label: '0.19.1 or 0.20.0', markers: ['tasks.provider_override'], adds: ['countsCapsApart', 'setsModel'] },
  {
    label: '0.20.1 to 0.21.0',
    markers: ['tasks.provider_override', 'kanban_notify_subs.delivery_mode'],
    // The last three came in 0.20.3, which has no marker. Assuming them can only turn "stalled" into "waiting its turn".
    adds: [
      'hasOrphanRule',
      'dispatchesReviews',
      'guardsReviews',
      'obeysPause',
      'hasDefaultCap',
      'sharesCapAcrossBoards',
      'heedsMemory',
    ],
  },
  { label: '0.21.1 to 0.21.3', markers: ['tasks.completion_contract'], adds: [] },
  {
    label: '0.21.4 or newer',
    markers: ['tasks.worker_started_at'],
    adds: [
      'countsExpiry',
      'narrowsBlockerGuard',
      'liftsPullRequestGuard',
      'hasDispatchProfiles',
      'hasTrueExitCodes',
      'needsProfileIdentity',
      'needsValidConfig',
      // These three are known of 0.22.2, whose columns are the same.
      'mayParseTextTimes',
      'mayRefuseRepeatedKeys',
      'passesCommentsOn',
    ],
  },
] as const;

export type Capability = (typeof RELEASES)[number]['adds'][number];

/** What the newest Hermes that opened a board does. */
export type Release = { label: string } & Record<Capability, boolean>;

/** 0.23 added no column, so only its events date it. */
export const ADMITTING_RELEASE = '0.23 or newer';

export function releaseOf(board: { has: (table: string, column: string) => boolean }): Release {
  const newest = RELEASES.findLastIndex(({ markers }) =>
    markers.every((marker) => board.has(...(marker.split('.') as [string, string]))),
  );
  const capabilities = RELEASES.flatMap(({ adds }, index) => adds.map((name) => [name, index <= newest]));
  return {
    label: RELEASES[newest]?.label ?? 'unknown',
    ...(Object.fromEntries(capabilities) as Record<Capability, boolean>),
  };
}
