import { useEffect, useState } from 'react';
import { serverNow, useTimed } from './clock';
import { recall, remember } from './remembered';

/** A browser that comes back after this long has been away. */
const AWAY_SECONDS = 1800;
const STAMP_MS = 5000;

export interface LastVisit {
  /** When this browser last showed the board, before this visit. Dismissing does not move it. */
  at: number | null;
  /** It has been away since then, and nobody has dismissed that. */
  isUnread: boolean;
  dismiss: () => void;
}

/** A null board stands for the page of all of them. */
const keyOf = (kind: 'seen' | 'away', board: string | null): string => `lapsewatch:${kind}:${board ?? '*'}`;
const stored = (kind: 'seen' | 'away', board: string | null): number | null =>
  Number(recall('localStorage', keyOf(kind, board))) || null;

/** When an absence that nobody has dismissed began. */
export function awaySince(board: string | null): number | null {
  const seenAt = stored('seen', board);
  return stored('away', board) ?? (seenAt && serverNow() - seenAt >= AWAY_SECONDS ? seenAt : null);
}

/** An absence is shared by every tab and outlives them, until it is dismissed. */
export function useLastVisit(board: string | null): LastVisit {
  const [at, setAt] = useState(() => stored('seen', board));
  const unreadSince = useTimed(() => stored('away', board));
  if (unreadSince !== null && unreadSince !== at) setAt(unreadSince);

  useEffect(() => {
    const stamp = (): void => {
      if (document.hidden) return;
      const since = awaySince(board);
      if (since !== null) remember('localStorage', keyOf('away', board), String(since));
      remember('localStorage', keyOf('seen', board), String(serverNow()));
    };
    stamp();
    const timer = setInterval(stamp, STAMP_MS);
    return () => clearInterval(timer);
  }, [board]);
  return { at, isUnread: unreadSince !== null, dismiss: () => remember('localStorage', keyOf('away', board), '') };
}
