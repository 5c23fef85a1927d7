import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const POST = route('POST /api/settings/test', ({ input, viewer }) => service().settings.test(input, viewer));
