export { AuditPage as default } from '@/components/triage/audit-page';
