import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/boards/{slug}/cards/{id}/actions', ({ params, viewer }) =>
  service().controls(params.slug, params.id, viewer),
);

export const POST = route('POST /api/boards/{slug}/cards/{id}/actions', ({ params, input, viewer }) =>
  service().act(params.slug, params.id, input, viewer),
);
