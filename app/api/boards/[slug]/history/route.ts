import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/boards/{slug}/history', ({ params, input }) =>
  service().history(params.slug, input),
);
