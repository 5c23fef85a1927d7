import type { ReactNode } from 'react';
import { AuditPage } from '@/components/triage/audit-page';

export default function Page(): ReactNode {
  return <AuditPage />;
}
