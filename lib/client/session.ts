import type { ServerInfo, Viewer } from '@/lib/contract/session';
import { createContext, useContext } from 'react';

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

/** Why this person cannot change a board, or null if they can. */
export function useActionBar(): string | null {
  const { info, viewer } = useSession();
  if (info.isReadOnly) return 'Lapsewatch is read-only, so it cannot change cards.';
  return viewer.role === 'operator' ? null : 'Acting on a card needs an operator token.';
}
