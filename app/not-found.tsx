import type { ReactNode } from 'react';
import { PlainPage } from '@/components/shell/plain-page';

export default function NotFound(): ReactNode {
  return (
    <PlainPage title="Nothing is here">
      <p className="text-muted">There is no such page or board. A board may have been archived or deleted.</p>
      {/* eslint-disable-next-line @next/next/no-html-link-for-pages -- Every page would load a second copy of Link. */}
      <a href="/" className="link">
        See every board
      </a>
    </PlainPage>
  );
}
