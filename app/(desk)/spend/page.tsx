import type { ReactNode } from 'react';
import { SpendPage } from '@/components/spend/spend-page';

export default function Page(): ReactNode {
  return <SpendPage />;
}
