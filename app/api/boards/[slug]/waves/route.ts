import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/boards/{slug}/waves', ({ params, input }) =>
  service().waves({ ...input, board: params.slug }),
);
