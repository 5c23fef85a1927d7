import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';
import { spendQuery } from '@/lib/api/schemas';

const HEADERS = {
  'Content-Type': 'text/csv; charset=utf-8',
  'Content-Disposition': 'attachment; filename="lapsewatch-spend.csv"',
  'Cache-Control': 'no-store',
};

export const GET = route(
  async ({ query }) => new Response(await service().spendCsv(query(spendQuery)), { headers: HEADERS }),
);
