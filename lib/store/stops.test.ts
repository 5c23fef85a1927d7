import { calling } from '@/test/support/stories';
import { NOW, OPERATOR, world } from '@/test/support/world';
import { expect, it } from 'vitest';

it('tells a guardrail’s hold from a person’s, in rows that an earlier release wrote too', async () => {
  const w = world({ policy: { guardrails: { profiles: new Map(), holds: ['loop'] } } });
  const [looping, other] = [calling(w, NOW, { isSure: true }), calling(w, NOW, { isLooping: false })];
  w.look();
  await w.control.turn();
  await w.service.act('default', other.id, { action: 'hold', runId: w.board.row(other.id).current_run_id }, OPERATOR);
  const endings = async () => {
    w.look();
    return Object.fromEntries((await w.service.runs({})).runs.map(({ cardId, ending }) => [cardId, ending]));
  };
  const right = { [looping.id]: 'guardrail', [other.id]: 'operator' };
  expect(await endings()).toEqual(right);
  expect((await w.service.spend({})).waste.stopped).toMatchObject({ runs: 2, usd: 2 });

  const { store } = w.monitor;
  store.write(() => {
    store.run(`UPDATE runs SET ending = 'operator', evidence = json_remove(evidence, '$.byGuardrail')`);
    store.run(`UPDATE marks SET value = 1 WHERE name = 'ending_rules'`);
  });
  w.board.run('DELETE FROM task_runs');
  w.shutDown();
  expect(await endings()).toEqual(right);
});
