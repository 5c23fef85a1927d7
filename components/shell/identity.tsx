import { notifyFailure } from '@/lib/client/notices';
import { useName } from '@/lib/client/remembered';
import { signOut, useSession } from '@/lib/client/session';
import { LogOut } from 'lucide-react';
import type { ReactNode } from 'react';
import { dialogs, useDialog } from './dialogs';

/** Whose name an action will carry, and the way out. */
export function Identity(): ReactNode {
  const { info, viewer } = useSession();
  const name = useName();
  const show = useDialog();
  return (
    <>
      {info.isReadOnly && <span className="px-2">Read-only</span>}
      {viewer.role === 'operator' ? (
        <button
          className="button button-quiet max-w-36 sm:max-w-56"
          onClick={() => show((props) => <dialogs.Name {...props} />)}
        >
          <span className="truncate">
            <span className="max-sm:sr-only">Acting as </span>
            {name ? `${name} (${viewer.actor})` : viewer.actor}
          </span>
        </button>
      ) : (
        <span className="px-2">{viewer.actor} · viewer</span>
      )}
      {viewer.hasToken && (
        <button
          aria-label="Sign out"
          title="Sign out"
          className="button button-quiet"
          onClick={() => signOut().catch(notifyFailure)}
        >
          <LogOut size={16} />
        </button>
      )}
    </>
  );
}
