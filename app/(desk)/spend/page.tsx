export { SpendPage as default } from '@/components/spend/spend-page';
