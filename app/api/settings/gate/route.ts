import { route } from '@/lib/api/route';
import { service } from '@/lib/api/runtime';

export const POST = route('POST /api/settings/gate', ({ viewer }) => service().settings.installGate(viewer));
