import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const GET = route<{ slug: string }>(({ params }) => service().snapshot(params.slug));
