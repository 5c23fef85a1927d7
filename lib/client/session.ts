import type { ServerInfo, Viewer } from '@/lib/contract/session';
import { createContext, useContext, useLayoutEffect } from 'react';
import { call } from './api';
import { keepNameOnlyFor, rememberName } from './remembered';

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

/** Tabs share one cookie, so each tells the others whose it now is. */
const CHANNEL = 'lapsewatch:session';

/** Blank at once, since the reload may be slow. The same address then shows what the cookie now allows. */
function leave(): void {
  document.body.style.display = 'none';
  location.reload();
}

export async function signOut(): Promise<void> {
  await call('POST /api/sign-out', {});
  rememberName('');
  new BroadcastChannel(CHANNEL).postMessage(null);
  leave();
}

/** Ends this page when another tab signs out, or signs in as someone else. */
export function useSharedSignIn({ role, actor, hasToken }: Viewer): void {
  useLayoutEffect(() => {
    keepNameOnlyFor(hasToken ? actor : '');
    const who = `${role} ${actor}`;
    const channel = new BroadcastChannel(CHANNEL);
    channel.onmessage = ({ data }) => data === who || leave();
    channel.postMessage(who);
    // A page that Back brings out of the browser's cache has heard nothing meanwhile.
    const onShow = ({ persisted }: PageTransitionEvent): void => void (persisted && hasToken && leave());
    addEventListener('pageshow', onShow);
    return () => {
      channel.close();
      removeEventListener('pageshow', onShow);
    };
  }, [role, actor, hasToken]);
}

/** Why this person cannot change a board, or null if they can. */
export function useActionBar(): string | null {
  const { info, viewer } = useSession();
  if (info.isReadOnly) return 'Lapsewatch is read-only, so it cannot change cards.';
  return viewer.role === 'operator' ? null : 'Acting on a card needs an operator token.';
}
