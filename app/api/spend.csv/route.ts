import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

const HEADERS = {
  'Content-Type': 'text/csv; charset=utf-8',
  'Content-Disposition': 'attachment; filename="lapsewatch-spend.csv"',
  'Cache-Control': 'no-store',
};

export const GET = route(
  'GET /api/spend.csv',
  async ({ input }) => new Response(await service().spendCsv(input), { headers: HEADERS }),
);
