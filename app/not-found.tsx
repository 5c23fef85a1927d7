import Link from 'next/link';
import type { ReactNode } from 'react';
import { PlainPage } from '@/components/shell/plain-page';

export default function NotFound(): ReactNode {
  return (
    <PlainPage title="Nothing is here">
      <p className="text-muted">There is no such page or board. A board may have been archived or deleted.</p>
      <Link href="/" className="link">
        See every board
      </Link>
    </PlainPage>
  );
}
