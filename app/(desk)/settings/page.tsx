import type { ReactNode } from 'react';
import { SettingsPage } from '@/components/settings/settings-page';

export default function Page(): ReactNode {
  return <SettingsPage />;
}
