import { cardPath } from '@/lib/util/paths';
import Link from 'next/link';
import type { ReactNode } from 'react';

/** The link that stands for its row, which j and k step through. */
export function RowLink({ href, children }: { href: string; children: string }): ReactNode {
  return (
    <Link
      href={href}
      prefetch={false}
      data-row
      dir="auto"
      className="min-w-0 py-0.5 font-medium wrap-anywhere hover:underline"
    >
      {children}
    </Link>
  );
}

interface CardLinkProps {
  board: string;
  id: string;
  title: string;
  /** Its board has gone, so it has no page. */
  isArchived?: boolean;
}

export function CardLink({ board, id, title, isArchived }: CardLinkProps): ReactNode {
  if (!isArchived) return <RowLink href={cardPath(board, id)}>{title}</RowLink>;
  return (
    <span dir="auto" className="font-medium wrap-anywhere">
      {title}
    </span>
  );
}
