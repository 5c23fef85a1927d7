import { settingPath } from '@/lib/util/paths';
import Link from 'next/link';
import type { ReactNode } from 'react';

/** Leads straight to one key's field. */
export function SettingLink({ to, children }: { to: string; children: ReactNode }): ReactNode {
  return (
    <Link href={settingPath(to)} prefetch={false} className="link">
      {children}
    </Link>
  );
}
