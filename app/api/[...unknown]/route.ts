import { errorResponse } from '@/lib/api/route';
import { ApiError } from '@/lib/contract/errors';

export const GET = (): Response => errorResponse(new ApiError(404, 'not_found', 'There is no such route.'));
export const POST = GET;
