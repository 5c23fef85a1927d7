import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';
import { boardQuery } from '@/lib/api/schemas';

export const GET = route(({ query, viewer }) => service().triage(query(boardQuery).board, viewer));
