import { useEffect } from 'react';

/** Keeps the screen on where the browser allows it: over TLS or on loopback, while the tab is showing. */
export function useWakeLock(): void {
  useEffect(() => {
    let lock: Promise<WakeLockSentinel | undefined> | undefined;
    const request = (): void => {
      if (!document.hidden && 'wakeLock' in navigator)
        lock = navigator.wakeLock.request('screen').catch(() => undefined);
    };
    request();
    document.addEventListener('visibilitychange', request);
    return () => {
      document.removeEventListener('visibilitychange', request);
      void lock?.then((sentinel) => sentinel?.release());
    };
  }, []);
}
