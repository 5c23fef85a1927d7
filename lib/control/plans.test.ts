// Against a stand-in for `hermes usage --json`, which the pinned Hermes does not have.
import { HermesFinder } from '@/lib/hermes/host/finder';
import { planAsker } from '@/lib/hermes/host/plan-usage';
import { pausing } from '@/test/support/pausing';
import { HOUR, NOW } from '@/test/support/world';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';

const RESET = NOW + 2 * HOUR;
const iso = (at) => at && new Date(at * 1000).toISOString().replace('Z', '123+00:00');
const report = (used_percent, { provider = 'openai-codex', label = 'Session', resets = RESET } = {}) => ({
  out: JSON.stringify(
    { provider, plan: 'Plus', unavailable_reason: null, windows: [{ label, used_percent, resets_at: iso(resets) }] },
    null,
    2,
  ),
});

function onPlan(guardrails = { planPercent: 90, pauses: ['plan'] }, policy = {}) {
  const p = pausing(guardrails, policy);
  const { w } = p;
  const run = p.worker({ usd: 0 });
  run.state.spend(run.session, 1000, { name: 'model-plan', price: 0, isInPlan: true });
  const file = (name) => join(w.home.root, `stand-in${name}`);
  const script = `#!/bin/sh\n[ "$1" = kanban ] && exit 0\necho "$@" >> "$0.calls"\ncat "$0.out"\ncat "$0.err" >&2\n[ ! -s "$0.err" ]\n`;
  writeFileSync(file(''), script, { mode: 0o755 });
  writeFileSync(file('.calls'), '');
  const places = { home: w.monitor.home, env: { PATH: '/usr/bin:/bin' } };
  const asker = planAsker({
    ...places,
    finder: new HermesFinder({ ...places, setting: file(''), gateways: () => [] }),
  });
  const hear = async ({ out = '', err = '' }, after = 300) => {
    writeFileSync(file('.out'), out);
    writeFileSync(file('.err'), err);
    w.pass(after).look();
    w.board.beat(run.id, w.now);
    await w.monitor.planWatcher.ask(asker);
    return p.settle();
  };
  return { ...p, run, hear, calls: () => readFileSync(file('.calls'), 'utf8').split('\n').filter(Boolean) };
}

it('pauses a profile at its limit until the reset, through a failure, and allows more on a resume', async () => {
  const { w, run, waits, hear, settle, resume, pauses, calls } = onPlan();
  expect(await hear(report(89.9))).toMatchObject({
    pauses: [],
    plans: [{ windows: [{ usedPercent: 89.9, resetsAt: RESET }] }],
  });
  await hear(report(90), 120);
  expect(calls()).toEqual(['-p coder usage --json']);
  expect((await hear(report(90), 180)).pauses).toMatchObject([{ scope: 'profile', profile: 'coder', until: RESET }]);
  expect((await w.service.metrics()).text).toContain('plan_used_ratio{board="",profile="coder",window="Session"} 0.9');
  await hear({ err: 'No usage is available.' });
  await hear(report(91, { resets: RESET + 400 }));
  expect([waits(run), pauses().length]).toEqual([true, 1]);

  expect((await resume(pauses()[0].id)).detail).toMatch('new limit is 96%');
  expect((await hear(report(95))).pauses).toEqual([]);
  expect((await hear(report(96))).pauses).toHaveLength(1);
  w.pass(RESET - w.now);
  expect((await settle()).pauses).toEqual([]);
});

it.each([
  ['fails', { err: 'No usage is available.' }, 'hermes usage failed'],
  ['is missing', { err: "hermes: error: argument command: invalid choice: 'usage'" }, '0.21.5'],
  ['prints no JSON', { out: 'Session: 100%' }, 'no window'],
])('a command that %s is unknown, and pauses nothing', async (_, answer, failure) => {
  const { hear } = onPlan();
  await hear(report(10));
  const { plans, pauses, conditions, cover } = await hear(answer);
  expect([plans, pauses]).toMatchObject([[{ failure: expect.stringContaining(failure), windows: [] }], []]);
  expect(conditions.map(({ key }) => key)).toContain('problem:plan_unreadable');
  expect(cover.gaps.map(({ code }) => code)).toContain('plan_unknown');
});

const CLAUDE = { provider: 'anthropic' };
it.each([
  [[0, 100, 100], CLAUDE, null, 0],
  [[90], CLAUDE, null, 0],
  [[40, 90, 100], CLAUDE, null, 0],
  [[90, 1.2], CLAUDE, 1.2, 0],
  [[40], CLAUDE, 40, 0],
  [[41, 90], CLAUDE, 90, 1],
  [[1.1, 40, 100], CLAUDE, 100, 1],
  [[90, 91], CLAUDE, 91, 1],
  [[91], CLAUDE, 91, 1],
  [[100], {}, 100, 1],
  [['much'], {}, null, 0],
  [[95], { resets: null }, 95, 0],
  [[95], { ...CLAUDE, label: 'Opus week' }, 95, 0],
])('readings %j with %j show %j and make %i pauses', async (figures, options, usedPercent, count) => {
  const { w, hear, pauses } = onPlan();
  for (const figure of figures) await hear(report(figure, options));
  expect([w.look().plans[0].windows[0].usedPercent, pauses().length]).toEqual([usedPercent, count]);
});

it('only warns when plan is not listed', async () => {
  const { pauses, conditions } = await onPlan({ planPercent: 90 }).hear(report(95));
  expect([pauses, conditions]).toMatchObject([[], [{ key: 'plan:coder:Session', severity: 'watch' }]]);
});

it.each([
  [{ pauses: ['plan'] }, {}, ['idle_guardrail']],
  [{ planPercent: 90 }, { isReadOnly: true }, []],
])('asks nothing under %j and %j', async (guardrails, policy, problems) => {
  const { hear, calls } = onPlan(guardrails, policy);
  expect([(await hear(report(95))).problems.map(({ code }) => code), calls()]).toEqual([problems, []]);
});
