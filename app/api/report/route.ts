import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/report', ({ input, viewer }) => service().report(input, viewer));
