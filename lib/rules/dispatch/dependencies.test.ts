import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Dependencies } from './dependencies';

it('counts for all cards at once what a search from each would, whatever the links', () => {
  const card = fc.nat(70).map(String);
  fc.assert(
    fc.property(fc.array(fc.tuple(card, card), { maxLength: 120, size: 'max' }), (pairs) => {
      const dependencies = new Dependencies(pairs.map(([parentId, childId]) => ({ parentId, childId })));
      for (const id of pairs.flat()) expect(dependencies.behind(id)).toBe(dependencies.behindAll([id]));
    }),
    { seed: 3, numRuns: 100 },
  );
});
