'use client';

import { LivePage } from '@/components/shell/live-page';
import { lazily } from '@/components/ui/lazily';
import { useLive } from '@/lib/client/live';
import type { ReactNode } from 'react';

const SettingsBody = lazily(() => import('./settings-body'));

export function SettingsPage(): ReactNode {
  const live = useLive([]);
  return (
    <LivePage live={live} title="Settings">
      <SettingsBody live={live} />
    </LivePage>
  );
}
