import dynamic from 'next/dynamic';
import { createContext, Suspense, useContext, useState, type ReactNode } from 'react';

// Each comes with its libraries only when it is first opened.
export const dialogs = {
  Steer: dynamic(() => import('@/components/steer/steer-dialog')),
  Unblock: dynamic(() => import('@/components/triage/unblock-dialog')),
  Acknowledge: dynamic(() => import('@/components/incidents/acknowledge-dialog')),
  Runs: dynamic(() => import('@/components/runs/runs-dialog')),
  Command: dynamic(() => import('./command-menu')),
  Keys: dynamic(() => import('./keys-dialog')),
  Name: dynamic(() => import('./name-dialog')),
};

const Toaster = dynamic(() => import('sonner').then((sonner) => sonner.Toaster), { ssr: false });

export interface Closable {
  onClose: () => void;
}

type Show = (render: (props: Closable) => ReactNode) => void;

const ShowContext = createContext<Show>(() => undefined);

/** A dialog lives here and not in the row that opened it, so that it outlasts that row. */
export const useDialog = (): Show => useContext(ShowContext);

export function Dialogs({ children }: { children: ReactNode }): ReactNode {
  const [open, setOpen] = useState<ReactNode>(null);
  const [show] = useState<Show>(
    () => (render: Parameters<Show>[0]) => setOpen(render({ onClose: () => setOpen(null) })),
  );
  return (
    <ShowContext value={show}>
      {children}
      <Suspense>{open}</Suspense>
      <Toaster position="bottom-left" theme="system" closeButton containerAriaLabel="Result" />
    </ShowContext>
  );
}
