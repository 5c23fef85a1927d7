import { cut } from '@/lib/util/format';
import type { Facts } from './alert';

export interface Wording {
  title: string;
  text: string;
  path: string;
  facts?: Facts;
  isLosing?: boolean;
}

export const named = ({ title, id }: { id: string; title: string }): string => `“${cut(title, 80)}” (${id})`;

/** A time of day and not a span, since a message can be read hours later. */
export const utcTime = (at: number): string =>
  `${new Date(at * 1000).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
