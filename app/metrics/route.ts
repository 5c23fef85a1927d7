import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /metrics', async () => {
  const { text, contentType } = await service().metrics();
  return new Response(text, { headers: { 'Content-Type': contentType, 'Cache-Control': 'no-store' } });
});
