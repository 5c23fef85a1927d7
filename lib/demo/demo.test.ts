import { RISK_LEVELS } from '@/lib/rules/runs/forecast';
import { incidentsOf } from '@/lib/rules/verdict/incidents';
import { crowdedDemo } from '@/test/support/crowded-demo';
import { HOUR, NOW, OPERATOR, world } from '@/test/support/world';
import { expect, it, onTestFinished } from 'vitest';
import { createDemo, DEMO_BUDGET } from './demo';

it('opens on five incidents and some advice, and has no more ten minutes later', async () => {
  const w = world();
  w.home.root += '-demo';
  const demo = createDemo(w.home.root, NOW);
  onTestFinished(demo.close);
  w.policy = { ...w.policy, budgets: [DEMO_BUDGET] };
  const kinds = () =>
    incidentsOf(['default', 'research', 'docs', 'nightly'].map((slug) => w.look(slug))).map(({ kind }) => kind);
  expect(kinds()).toEqual(['looping', 'at_risk', 'credentials', 'stopped', 'rate_limit']);
  expect((await w.service.report({}, OPERATOR)).advice).toMatchObject([{ change: '--max-runtime 120m' }]);
  for (const end = w.now + 600; w.now < end; w.pass(20)) demo.step(w.now + 20);
  expect(kinds().length).toBeLessThanOrEqual(5);
});

it('when crowded, opens on every risk level, frees what is unblocked, and is still alive hours later', async () => {
  const w = world();
  w.home.root += '-demo';
  const demo = crowdedDemo(w.home.root, NOW);
  onTestFinished(demo.close);
  const play = (seconds, step) => {
    for (const end = w.now + seconds; w.now < end; w.pass(step)) demo.step(w.now + step);
    return w.look();
  };
  const snapshots = ['default', 'research', 'docs', 'nightly'].map((slug) => w.look(slug));
  expect(new Set(snapshots.flatMap(({ running }) => running.map(({ risk }) => risk.level)))).toEqual(
    new Set(RISK_LEVELS),
  );
  expect(snapshots.flatMap(({ problems }) => problems)).toEqual([]);

  await w.unblock([snapshots[0].blocked.find(({ cause }) => cause === 'credentials')]);
  play(20, 2);
  expect(w.service.triage(undefined, OPERATOR).recoveries).toMatchObject([{ progress: 'proven' }]);

  const later = play(2 * HOUR, 60);
  expect(later.dispatcher.state).not.toBe('stalled');
  expect(later.counts.done).toBeGreaterThan(snapshots[0].counts.done + 10);
});

it('spends nothing under a pause, and goes on in the same runs after it', async () => {
  const w = world();
  w.home.root += '-demo';
  const demo = createDemo(w.home.root, NOW);
  onTestFinished(demo.close);
  const play = (seconds) => {
    for (const end = w.now + seconds; w.now < end; w.pass(20)) demo.step(w.now + 20);
    return w.look('docs').running.map(({ runId, gate, spend }) => ({ runId, gate, tokens: spend.tokens }));
  };
  play(20);
  const { id } = await w.service.pause({ scope: 'board', board: 'docs' }, OPERATOR);
  const paused = play(60);
  expect(paused.map(({ gate }) => gate)).toEqual(['waiting', 'waiting']);
  expect(play(600)).toEqual(paused);

  await w.service.resume(id, {}, OPERATOR);
  const resumed = play(60);
  for (const { runId, tokens } of paused)
    expect(resumed.find((run) => run.runId === runId).tokens).toBeGreaterThan(tokens);
});
