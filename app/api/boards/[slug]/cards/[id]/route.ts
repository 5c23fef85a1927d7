import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route<{ slug: string; id: string }>(({ params, viewer }) =>
  service().card(params.slug, params.id, viewer),
);
