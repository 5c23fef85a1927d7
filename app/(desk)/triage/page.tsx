import type { ReactNode } from 'react';
import { TriagePage } from '@/components/triage/triage-page';

export default function Page(): ReactNode {
  return <TriagePage />;
}
