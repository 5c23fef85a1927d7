export { ReportPage as default } from '@/components/report/report-page';
