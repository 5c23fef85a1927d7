import type { ReactNode } from 'react';
import { WithSession } from '@/app/session';
import { Desk } from '@/components/shell/desk';

export default function DeskLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <WithSession>
      <Desk>{children}</Desk>
    </WithSession>
  );
}
