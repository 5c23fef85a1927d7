import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/triage', ({ input, viewer }) => service().triage(input.board, viewer));
