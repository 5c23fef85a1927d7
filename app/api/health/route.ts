import { service } from '@/lib/api/runtime';
import type { Answers } from '@/lib/contract/routes';

export function GET(): Response {
  const answer: Answers['GET /api/health'] = { ok: service().isHealthy() };
  return Response.json(answer, { status: answer.ok ? 200 : 503, headers: { 'Cache-Control': 'no-store' } });
}
