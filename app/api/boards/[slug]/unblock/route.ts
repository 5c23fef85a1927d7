import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';
import { unblockBody } from '@/lib/api/schemas';

export const POST = route<{ slug: string }>(async ({ params, body, viewer }) =>
  service().unblock(params.slug, await body(unblockBody), viewer),
);
