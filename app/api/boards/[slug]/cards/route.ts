import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';
import { cardsQuery } from '@/lib/api/schemas';

export const GET = route<{ slug: string }>(({ params, query }) => service().cards(params.slug, query(cardsQuery)));
