import type { Paged } from '@/lib/client/queries';
import type { ReactNode } from 'react';

/** The foot of a list that has more. */
export function More({
  query,
  onClick,
  children,
}: {
  query: Paged<unknown>;
  onClick: () => void;
  children: ReactNode;
}): ReactNode {
  return (
    query.hasNextPage && (
      <div className="border-t px-4 py-2">
        <button className="button" aria-busy={query.isFetchingNextPage} onClick={onClick}>
          {children}
        </button>
      </div>
    )
  );
}
