import { Dialog, NameField } from '@/components/ui/dialog';
import type { ReactNode } from 'react';
import type { Closable } from './dialogs';

export default function NameDialog({ onClose }: Closable): ReactNode {
  return (
    <Dialog title="Who is acting?" onClose={onClose}>
      <form className="grid gap-3" action={onClose}>
        <NameField />
        <button className="button button-primary justify-self-end">Done</button>
      </form>
    </Dialog>
  );
}
