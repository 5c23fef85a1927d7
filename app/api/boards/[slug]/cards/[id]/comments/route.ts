import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/boards/{slug}/cards/{id}/comments', ({ params, input, viewer }) =>
  service().comments(params.slug, params.id, input.cursor, viewer),
);
