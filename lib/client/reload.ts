import { useEffect } from 'react';
import { call } from './api';

const RETRY_MS = 10_000;

/** Nobody is at a wall display to press reload. Reloading while the server is down would leave the browser's own error page. */
export function useReloadOnceServed(): void {
  useEffect(() => {
    const timer = setInterval(
      () =>
        call('GET /api/health', {}).then(
          () => location.reload(),
          () => undefined,
        ),
      RETRY_MS,
    );
    return () => clearInterval(timer);
  }, []);
}
