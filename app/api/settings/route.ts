import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route('GET /api/settings', ({ viewer }) => service().settings.view(viewer));

export const PATCH = route('PATCH /api/settings', ({ input, viewer }) => service().settings.change(input, viewer));
