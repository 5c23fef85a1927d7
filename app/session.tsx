import { headers } from 'next/headers';
import type { ReactNode } from 'react';
import { Providers } from '@/components/shell/providers';
import { service } from '@/lib/api/runtime';
import { requireViewer } from '@/lib/api/viewer';

/** Gives the browser what every signed-in page needs. */
export async function WithSession({ children }: { children: ReactNode }): Promise<ReactNode> {
  const viewer = requireViewer(await headers());
  return <Providers session={{ viewer, info: service().info }}>{children}</Providers>;
}
