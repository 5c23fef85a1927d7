import type { ReactNode } from 'react';
import { ReportPage } from '@/components/report/report-page';

export default function Page(): ReactNode {
  return <ReportPage />;
}
