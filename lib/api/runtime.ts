import type { Service } from '@/lib/service/service';

// Next instantiates a module once per bundle, so the one service of the process lives on globalThis.
const holder = globalThis as { lapsewatchService?: Service };

export function provideService(service: Service): void {
  holder.lapsewatchService = service;
}

export function service(): Service {
  if (!holder.lapsewatchService)
    throw new Error('Start Lapsewatch with `npm start` or `lapsewatch`, not with `next start`.');
  return holder.lapsewatchService;
}
