import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';
import { acknowledgeBody } from '@/lib/api/schemas';

export const POST = route<{ slug: string }>(async ({ params, body, viewer }) =>
  service().acknowledge(params.slug, await body(acknowledgeBody), viewer),
);
