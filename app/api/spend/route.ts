import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';
import { spendQuery } from '@/lib/api/schemas';

export const GET = route(({ query }) => service().spend(query(spendQuery)));
