import { createContext, useContext } from 'react';
import type { Viewer } from '@/lib/api/viewer';
import type { ServerInfo } from '@/lib/service/service';

export interface Session {
  info: ServerInfo;
  viewer: Viewer;
}

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error('useSession needs Providers above it.');
  return session;
}

/** Why this person cannot unblock, or null if they can. */
export function useUnblockBar(): string | null {
  const { info, viewer } = useSession();
  if (info.isReadOnly) return 'Lapsewatch is read-only, so it cannot unblock cards.';
  return viewer.role === 'operator' ? null : 'Unblocking needs an operator token.';
}
