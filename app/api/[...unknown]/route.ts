import { route } from '@/lib/api/route';
import { ApiError } from '@/lib/util/api-error';

export const GET = route(() => {
  throw new ApiError(404, 'not_found', 'There is no such route.');
});
export const POST = GET;
