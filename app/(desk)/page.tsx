import type { ReactNode } from 'react';
import { HomePage } from '@/components/home/home-page';

export default function Page(): ReactNode {
  return <HomePage />;
}
