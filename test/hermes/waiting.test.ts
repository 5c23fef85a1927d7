import { DAY, HOUR, NOW, world } from '@/test/support/world';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { inOrder, realHermes } from './hermes';

const ERRORS = [
  'HTTP 401 Unauthorized',
  'Quota exceeded',
  'the author is away',
  'Permission denied',
  'port 4290 is busy',
];
const around = (seconds) => fc.integer({ min: seconds - 2, max: seconds + 2 });
const sometimes = (arbitrary) => fc.option(arbitrary, { freq: 2 });

const waitingCard = fc.record({
  assignee: fc.constantFrom('coder', 'coder', 'coder', 'writer', 'default', 'stranger', null),
  hasOpenParent: fc.constantFrom(true, false, false, false, false),
  error: sometimes(fc.constantFrom(...ERRORS)),
  lastRun: sometimes(
    fc.oneof(fc.tuple(fc.constant('limited'), around(300)), fc.tuple(fc.constant('done'), around(HOUR))),
  ),
  pullRequestAge: sometimes(around(DAY)),
});

function pastOf({ error, lastRun, pullRequestAge }, task_id) {
  const [how, age] = lastRun ?? [];
  const body = 'See https://github.com/example/shop/pull/7';
  const ending =
    how === 'done'
      ? [['complete_task', { task_id }]]
      : [
          ['die', { task_id, exit_code: 75 }],
          ['detect_crashed_workers', {}],
        ];
  return [
    ...(error ? [[NOW - 2 * HOUR, 'fail_to_start', { task_id, error }]] : []),
    ...(how ? [[NOW - age - 60, 'start', { task_id }], ...ending.map((step) => [NOW - age, ...step])] : []),
    ...(pullRequestAge ? [[NOW - pullRequestAge, 'add_comment', { task_id, author: 'coder', body }]] : []),
  ];
}

function reasonsIn(tick, board) {
  const label = (ids, reason) => ids.map((id) => [id, reason]);
  const withStatus = (status) => board.all('SELECT id FROM tasks WHERE status = ?', status).map(({ id }) => id);
  return Object.fromEntries([
    // Once a cap is full the dispatcher stops looking, and reports nothing.
    ...label(withStatus('ready'), 'capacity'),
    ...label(withStatus('todo'), 'parents'),
    ...label(
      tick.spawned.map(([id]) => id),
      'next_tick',
    ),
    ...label(tick.skipped_unassigned, 'unassigned'),
    ...label(tick.skipped_nonspawnable, 'unknown_profile'),
    ...tick.respawn_guarded,
  ]);
}

function ourReasons(ours) {
  ours.look();
  return Object.fromEntries(
    ours.monitor.board('default').state.assessment.waiting.map(({ id, reason }) => [id, reason]),
  );
}

it.each([{}, { default_assignee: 'writer' }])(
  'gives the dispatcher’s reason for 400 seeded cards, with %j',
  async (kanban) => {
    const ours = world({ hasBoard: false, kanban });
    const hermes = await realHermes(ours);
    const cast = fc.sample(waitingCard, { seed: 6, numRuns: 400 });
    const [parent] = await hermes.create(NOW - 2 * DAY, [{ assignee: 'stranger' }]);
    const ids = await hermes.create(
      NOW - 2 * DAY,
      cast.map(({ assignee, hasOpenParent }) => ({ assignee, parents: hasOpenParent ? [parent] : [] })),
    );
    await hermes.run(inOrder(cast.flatMap((card, index) => pastOf(card, ids[index]))));
    // Hermes has no command that reopens a card without lifting recent_success.
    hermes.board.run(`UPDATE tasks SET status = 'ready' WHERE status = 'done'`);

    const forecast = ourReasons(ours);
    const reasons = reasonsIn(await hermes.call(NOW, 'tick', kanban), hermes.board);
    expect(forecast).toEqual(reasons);
    expect(Object.values(reasons)).toEqual(
      expect.arrayContaining([
        'next_tick',
        'parents',
        'unknown_profile',
        'blocker_auth',
        'rate_limit_cooldown',
        'recent_success',
        'active_pr',
      ]),
    );
  },
);

it.each([
  [{ max_in_progress: 2 }, 'capacity'],
  [{ max_in_progress: 3 }, 'next_tick'],
  [{ max_spawn: 2, max_in_progress: null }, 'capacity'],
  [{ max_spawn: 3, max_in_progress: null }, 'next_tick'],
  [{ max_spawn: 9, max_in_progress: 4 }, 'capacity'],
  [{ max_spawn: 9, max_in_progress: 5 }, 'next_tick'],
  [{ max_in_progress_per_profile: 2 }, 'capacity'],
  [{ max_in_progress_per_profile: 3 }, 'next_tick'],
])('with two cards running and %j, both say %s', async (kanban, reason) => {
  const ours = world({ hasBoard: false, kanban });
  const hermes = await realHermes(ours);
  const [waiting, ...running] = await hermes.create(NOW - 10, [{}, {}, {}]);
  await hermes.run(running.map((task_id) => [NOW - 10, 'start', { task_id }]));

  expect(ourReasons(ours)).toEqual({ [waiting]: reason });
  expect(reasonsIn(await hermes.call(NOW, 'tick', kanban), hermes.board)).toEqual({ [waiting]: reason });
});
