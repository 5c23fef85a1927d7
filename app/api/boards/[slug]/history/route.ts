import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';
import { historyQuery } from '@/lib/api/schemas';

export const GET = route<{ slug: string }>(({ params, query }) => service().history(params.slug, query(historyQuery)));
