import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/audit', ({ input, viewer }) => service().audit(input.board, viewer, input));
