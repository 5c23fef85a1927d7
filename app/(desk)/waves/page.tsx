export { WavesPage as default } from '@/components/waves/waves-page';
