import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/pauses', () => service().pauses());

export const POST = route('POST /api/pauses', ({ input, viewer }) => service().pause(input, viewer));
