import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const POST = route('POST /api/boards/{slug}/acknowledge', ({ params, input, viewer }) =>
  service().acknowledge(params.slug, input, viewer),
);
