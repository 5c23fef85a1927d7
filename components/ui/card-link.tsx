import Link from 'next/link';
import type { ReactNode } from 'react';
import { cardPath } from '@/lib/util/paths';

export function CardLink({ board, id, title }: { board: string; id: string; title: string }): ReactNode {
  return (
    <Link
      href={cardPath(board, id)}
      prefetch={false}
      data-row
      dir="auto"
      className="min-w-0 py-0.5 font-medium wrap-anywhere hover:underline"
    >
      {title}
    </Link>
  );
}
