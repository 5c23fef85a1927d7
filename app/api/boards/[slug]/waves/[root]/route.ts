import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/boards/{slug}/waves/{root}', ({ params }) =>
  service().wave(params.slug, params.root),
);
