import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const POST = route('POST /api/boards/{slug}/unblock', ({ params, input, viewer }) =>
  service().unblock(params.slug, input, viewer),
);
