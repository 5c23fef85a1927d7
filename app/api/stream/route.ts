import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

const HEADERS = {
  'Content-Type': 'text/event-stream',
  'Cache-Control': 'no-cache, no-transform',
  // Tells nginx to pass each event on at once.
  'X-Accel-Buffering': 'no',
};

export const GET = route(
  'GET /api/stream',
  ({ request, input }) => new Response(service().stream(input.board, request.signal), { headers: HEADERS }),
);
