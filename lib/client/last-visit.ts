import { useEffect, useState } from 'react';
import { serverNow, useTimed } from './clock';
import { recall, remember } from './remembered';

/** A browser that comes back after this long has been away. */
const AWAY_SECONDS = 1800;
const STAMP_MS = 5000;

export interface LastVisit {
  /** When this browser last showed the board, before this visit. */
  at: number | null;
  /** It has been away since then, and nobody has dismissed that. */
  isUnread: boolean;
  dismiss: () => void;
}

/** An absence is shared by every tab and outlives them, until it is dismissed. */
export function useLastVisit(board: string): LastVisit {
  const [seenKey, awayKey] = [`lapsewatch:seen:${board}`, `lapsewatch:away:${board}`];
  const [previous] = useState(() => Number(recall('localStorage', seenKey)) || null);
  const awaySince = useTimed(() => Number(recall('localStorage', awayKey)) || null);

  useEffect(() => {
    const stamp = (): void => {
      if (document.hidden) return;
      const seenAt = Number(recall('localStorage', seenKey));
      if (seenAt && serverNow() - seenAt >= AWAY_SECONDS && !recall('localStorage', awayKey))
        remember('localStorage', awayKey, String(seenAt));
      remember('localStorage', seenKey, String(serverNow()));
    };
    stamp();
    const timer = setInterval(stamp, STAMP_MS);
    return () => clearInterval(timer);
  }, [seenKey, awayKey]);
  return {
    at: awaySince ?? previous,
    isUnread: awaySince !== null,
    dismiss: () => remember('localStorage', awayKey, ''),
  };
}
