import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/boards/{slug}/cards', ({ params, input }) => service().cards(params.slug, input));
