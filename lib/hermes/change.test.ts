import { assertIsIntact, withBoard } from '@/lib/hermes/board/file';
import { NOW, site } from '@/test/support/world';
import { readFileSync, writeFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { ChangeDetector } from './change';

it('sees a commit that shows in no stat, as when its sync was slow, and is not stirred by our own reads', () => {
  const { board } = site();
  board.card('First', NOW);
  const shm = `${board.file}-shm`;
  const indexBefore = readFileSync(shm);
  board.card('Second', NOW);
  const indexAfter = readFileSync(shm);
  const publish = (index) => writeFileSync(shm, index, { flag: 'r+' });

  publish(indexBefore);
  const detector = new ChangeDetector(board.file);
  expect([0, 50, 2000].map((ms) => detector.poll(ms))).toEqual(['written', 'none', 'none']);
  publish(indexAfter);
  expect(detector.poll(8000)).toBe('written');

  board.db.close();
  expect(detector.poll(9000)).toBe('written');
  withBoard(board.file, assertIsIntact);
  expect(detector.poll(9050)).toBe('none');
});
