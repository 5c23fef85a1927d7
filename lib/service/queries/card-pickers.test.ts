import { ending } from '@/lib/demo/sim-endings';
import { ended } from '@/test/support/stories';
import { HOUR, NOW, world } from '@/test/support/world';
import { expect, it } from 'vitest';

it('offers every profile and tenant, however many there are', async () => {
  const w = world();
  const names = Array.from({ length: 130 }, (_, index) => `team${100 + index}`);
  w.home.together(() => {
    for (const name of names) ended(w.board, NOW - HOUR, ending.completed(), { assignee: name, tenant: name });
  });
  w.look();
  expect(await w.service.cards('default', {})).toMatchObject({ profiles: names, tenants: names });
});
