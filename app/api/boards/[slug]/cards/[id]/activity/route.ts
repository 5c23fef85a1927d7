import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/boards/{slug}/cards/{id}/activity', ({ params, viewer }) =>
  service().activity(params.slug, params.id, viewer),
);
