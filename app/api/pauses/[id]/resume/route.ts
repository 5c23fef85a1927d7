import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const POST = route('POST /api/pauses/{id}/resume', ({ params, input, viewer }) =>
  service().resume(Number(params.id), input, viewer),
);
