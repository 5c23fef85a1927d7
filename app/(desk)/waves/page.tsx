import { WavesPage } from '@/components/waves/waves-page';
import type { ReactNode } from 'react';

export default function Page(): ReactNode {
  return <WavesPage />;
}
