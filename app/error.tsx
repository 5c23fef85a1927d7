'use client';

import { PlainPage } from '@/components/shell/plain-page';
import { call } from '@/lib/client/api';
import { useEffect, type ReactNode } from 'react';

const RETRY_MS = 10_000;

export default function Failed(): ReactNode {
  // Nobody is at a wall display to press reload. Reloading while the server is down would leave the browser's own error page.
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
  return (
    <PlainPage title="This page has failed">
      <p role="alert">It is not showing any board’s health. It will reload by itself in a few seconds.</p>
    </PlainPage>
  );
}
