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

/** A skeleton on first load. After a failure the last good data stays, under the reason. */
export function Loaded<Data>({ query: { data, error }, children }: LoadedProps<Data>): ReactNode {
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
