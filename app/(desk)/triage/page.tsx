export { TriagePage as default } from '@/components/triage/triage-page';
