import type { Answers } from '@/lib/contract/routes';

export function GET(): Response {
  return Response.json({ ok: true } satisfies Answers['GET /api/health'], { headers: { 'Cache-Control': 'no-store' } });
}
