import { Dialog, NameField, type Closable } from '@/components/ui/dialog';
import type { ReactNode } from 'react';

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
