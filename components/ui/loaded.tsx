import { isApiError } from '@/lib/contract/errors';
import type { ReactNode } from 'react';
import { Callout } from './panel';

export function Skeleton(): ReactNode {
  return (
    <div role="status" className="bg-sunken h-32 rounded-lg motion-safe:animate-pulse">
      <span className="sr-only">Loading</span>
    </div>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: Error | null };
  children: (data: Data) => ReactNode;
}

/** The server has answered that it is gone, or not this person's to see. */
const isWithdrawn = (error: Error | null): boolean => isApiError(error) && [401, 403, 404].includes(error.status);

/** A skeleton on first load. After a failure the last good data stays, under the reason, unless it was withdrawn. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  const { error } = query;
  const data = isWithdrawn(error) ? undefined : query.data;
  return (
    <>
      {error && (
        <Callout tone="unknown">
          {error.message} {data !== undefined && 'What follows is from the last good answer.'}
        </Callout>
      )}
      {data === undefined ? !error && <Skeleton /> : children(data)}
    </>
  );
}
