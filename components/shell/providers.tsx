'use client';

import { QueryClient, QueryClientProvider } from '@tanstack/react-query';
import { enableHistorySync, NuqsAdapter } from 'nuqs/adapters/react';
import { useState, type ReactNode } from 'react';
import { SessionContext, useSharedSignIn, type Session } from '@/lib/client/session';

// Queries ask again on their own timers. The server is usually on this machine, so being offline means nothing.
const OPTIONS = { queries: { retry: false, networkMode: 'always' }, mutations: { networkMode: 'always' } } as const;

// Filters go to the URL past Next's router, which writes each change back late and so undoes the letters typed since.
// This makes them follow its links.
enableHistorySync();

export function Providers({ session, children }: { session: Session; children: ReactNode }): ReactNode {
  const [client] = useState(() => new QueryClient({ defaultOptions: OPTIONS }));
  useSharedSignIn(session.viewer);
  return (
    <SessionContext value={session}>
      <QueryClientProvider client={client}>
        <NuqsAdapter>{children}</NuqsAdapter>
      </QueryClientProvider>
    </SessionContext>
  );
}
