import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/boards/{slug}/cards/{id}', ({ params, viewer }) =>
  service().card(params.slug, params.id, viewer),
);
