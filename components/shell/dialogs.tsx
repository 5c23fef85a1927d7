import { lazily } from '@/components/ui/lazily';
import { useActionBar } from '@/lib/client/session';
import clsx from 'clsx';
import { createContext, useContext, useEffect, useState, type ComponentProps, type ReactNode } from 'react';
import type { ToasterProps } from 'sonner';
import type { Closable } from '@/components/ui/dialog';

// Each comes with its libraries only when it is first opened.
export const dialogs = {
  Steer: lazily(() => import('@/components/steer/steer-dialog')),
  Pause: lazily(() => import('@/components/pauses/pause-dialog')),
  Resume: lazily(() => import('@/components/pauses/resume-dialog')),
  Keep: lazily(() => import('@/components/steer/keep-dialog')),
  Model: lazily(() => import('@/components/steer/model-dialog')),
  Leftover: lazily(() => import('@/components/steer/leftover-dialog')),
  Unblock: lazily(() => import('@/components/triage/unblock-dialog')),
  Acknowledge: lazily(() => import('@/components/incidents/acknowledge-dialog')),
  Runs: lazily(() => import('@/components/runs/runs-dialog')),
  Command: lazily(() => import('./command-menu')),
  Keys: lazily(() => import('./keys-dialog')),
  Name: lazily(() => import('./name-dialog')),
};

const Toaster = lazily<ToasterProps>(async () => (await import('sonner')).Toaster);

type Show = (render: (props: Closable) => ReactNode) => void;

const ShowContext = createContext<Show>(() => undefined);

/** A dialog lives here and not in the row that opened it, so that it outlasts that row. */
export const useDialog = (): Show => useContext(ShowContext);

interface ActionProps extends ComponentProps<'button'> {
  opens: Parameters<Show>[0];
}

/** Opens a dialog that changes a board, and so is shown only to those who may. */
export function ActionButton({ opens, className, ...button }: ActionProps): ReactNode {
  const show = useDialog();
  return (
    useActionBar() === null && <button {...button} className={clsx('button', className)} onClick={() => show(opens)} />
  );
}

export function Dialogs({ children }: { children: ReactNode }): ReactNode {
  const [open, setOpen] = useState<ReactNode>(null);
  const [show] = useState<Show>(
    () => (render: Parameters<Show>[0]) => setOpen(render({ onClose: () => setOpen(null) })),
  );
  useEffect(() => {
    const close = (): void => setOpen(null);
    addEventListener('popstate', close);
    return () => removeEventListener('popstate', close);
  }, []);
  return (
    <ShowContext value={show}>
      {children}
      {open}
      <Toaster position="bottom-left" theme="system" closeButton containerAriaLabel="Result" />
    </ShowContext>
  );
}
