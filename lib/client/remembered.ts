import { useEffect, useState } from 'react';
import { serverNow } from './clock';

const NAME_KEY = 'lapsewatch:name';
/** A tab that comes back after this long is on a new visit. */
const VISIT_GAP_SECONDS = 1800;

// Kiosks and frames can forbid storage, and nothing here is worth failing for.
function recall(storage: 'localStorage' | 'sessionStorage', key: string): string {
  try {
    return window[storage].getItem(key) ?? '';
  } catch {
    return '';
  }
}

function remember(storage: 'localStorage' | 'sessionStorage', key: string, value: string): void {
  try {
    window[storage].setItem(key, value);
  } catch {
    return;
  }
}

export const recallName = (): string => recall('localStorage', NAME_KEY);
export const rememberName = (name: string): void => remember('localStorage', NAME_KEY, name.trim());

function previousVisit(key: string): number | null {
  const seenAt = Number(recall('localStorage', key));
  const isSameVisit = serverNow() - seenAt < VISIT_GAP_SECONDS;
  return (isSameVisit && Number(recall('sessionStorage', key))) || seenAt || null;
}

/** When this browser last showed the board, before this visit. Reloading does not start a new visit. */
export function useLastVisit(board: string): number | null {
  const key = `lapsewatch:seen:${board}`;
  const [lastVisitAt, setLastVisitAt] = useState(() => previousVisit(key));
  useEffect(() => {
    remember('sessionStorage', key, String(lastVisitAt ?? ''));
    const stamp = (): void => remember('localStorage', key, String(serverNow()));
    const onVisibility = (): void => (document.hidden ? stamp() : setLastVisitAt(previousVisit(key)));
    stamp();
    const timer = setInterval(() => document.hidden || stamp(), 5000);
    document.addEventListener('visibilitychange', onVisibility);
    return () => {
      clearInterval(timer);
      document.removeEventListener('visibilitychange', onVisibility);
    };
  }, [key, lastVisitAt]);
  return lastVisitAt;
}
