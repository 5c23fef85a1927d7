'use client';

import { PlainPage } from '@/components/shell/plain-page';
import { useReloadOnceServed } from '@/lib/client/reload';
import type { ReactNode } from 'react';

export default function Failed(): ReactNode {
  useReloadOnceServed();
  return (
    <PlainPage title="This page has failed">
      <p role="alert">It is not showing any board’s health. It will reload by itself in a few seconds.</p>
    </PlainPage>
  );
}
