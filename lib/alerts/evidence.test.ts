import { alerting } from '@/test/support/alerting';
import { calling } from '@/test/support/stories';
import { MINUTE, NOW } from '@/test/support/world';
import { expect, it } from 'vitest';

it.each([
  ['a loop stands', true, [{ kind: 'looping', severity: 'act', text: expect.stringContaining('when last seen') }]],
  ['honest work raises nothing', false, []],
])('while state.db is locked, %s', async (_, isLooping, conditions) => {
  const { w, run, heard } = await alerting();
  const { id, state, session } = calling(w, NOW, { isLooping });
  const beat = (now) => w.board.beat(id, now);
  state.db.exec('PRAGMA journal_mode = DELETE');
  await run(90, beat);
  state.call(session, w.now, 'read_file', { path: 'new' });
  state.db.exec('BEGIN EXCLUSIVE');
  await run(30 * MINUTE, beat, MINUTE);
  expect(w.glance().conditions).toMatchObject(conditions);
  expect(heard()).toEqual(isLooping ? ['runaway firing'] : []);

  state.db.exec('ROLLBACK');
  await run(2 * MINUTE, (now) => (beat(now), state.call(session, now, 'read_file', { path: now })));
  expect(w.glance().conditions).toEqual([]);
  expect(heard()).toEqual(isLooping ? ['runaway firing', 'runaway resolved'] : []);
});
