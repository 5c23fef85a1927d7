import { senderWith } from '@/lib/alerts/channels/send';
import { courierFor, testAlert } from '@/lib/alerts/courier';
import { startAlerts } from '@/lib/alerts/start';
import { answerOf } from '@/lib/client/settings-tonight';
import { Outbox } from '@/lib/alerts/outbox';
import { AlertState } from '@/lib/store/alert-state';
import { LiveSettings } from '@/lib/settings/live';
import { receiver } from '@/test/support/network';
import { codesOf, DAY, NOW, OPERATOR, VIEWER, world } from '@/test/support/world';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { SettingsDesk } from './settings-desk';

const SECRETS = `alerts:
  dead_man_url: https://ping.example/SECRET0
  channels:
    - { type: slack, url: 'https://slack.example/SECRET1' }
    - { type: ntfy, url: 'https://ntfy.example/SECRET2', token: SECRET3 }
`;

function desk(source = null, flags = {}) {
  const w = world();
  const file = join(w.folder, 'settings', 'config.yaml');
  const write = (text) => {
    fs.mkdirSync(dirname(file), { recursive: true });
    fs.writeFileSync(file, text);
  };
  if (source !== null) write(source);
  const live = new LiveSettings(file, flags);
  Object.defineProperty(w, 'policy', { get: () => live.policy });
  w.outsideProblems = () => live.problems();
  w.look();
  const own = new SettingsDesk(w.monitor, live, courierFor(w.monitor, 'https://watch.example', senderWith({})));
  const view = () => own.view(OPERATOR);
  const save = (settings, version = view().version) => own.change({ settings, version }, OPERATOR);
  const edit = (text) => [write(text), live.poll(), live.poll()];
  const audit = () => w.service.audit(undefined, OPERATOR).entries;
  return { w, file, live, own, view, save, write, edit, audit };
}

function refusal(step) {
  try {
    return step();
  } catch ({ status, code, fields }) {
    return { status, code, fields };
  }
}

it('makes a private file, applies it at once, and audits old and new values', () => {
  const { w, file, view, save, audit } = desk();
  expect(view()).toMatchObject({ settings: {}, exists: false, file, error: null });
  expect(view().keys['thresholds.quiet_seconds']).toMatchObject({ default: 600, unit: 'seconds' });
  save({ budget: { usd: '$1,200' } });
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect(save({ budget: { usd: 50 } }).settings).toEqual({ budget: { usd: 50 } });
  expect(w.monitor.budgets()).toMatchObject([{ limit: 50 }]);
  expect(save({ budget: { usd: null } }).settings).toEqual({});
  expect(audit().map(({ actor, result, detail }) => `${actor} ${result} ${detail}`)).toEqual([
    'lead done budget.usd: 50 → not set.',
    'lead done budget.usd: 1200 → 50.',
    'lead done budget.usd: not set → 1200.',
  ]);
  expect(w.service.audit(undefined, VIEWER).entries.map(({ detail }) => detail)).toEqual([null, null, null]);
});

it('saves through a link, keeping the mode and leaving no draft', () => {
  const { w, file, save } = desk('');
  const real = join(w.folder, 'real.yaml');
  fs.renameSync(file, real);
  fs.chmodSync(real, 0o640);
  fs.symlinkSync(real, file);
  save({ previews: false });
  expect([fs.readlinkSync(file), fs.readFileSync(real, 'utf8')]).toEqual([real, 'previews: false\n']);
  expect(fs.statSync(real).mode & 0o777).toBe(0o640);
  expect(fs.readdirSync(w.folder).filter((name) => name.startsWith('real'))).toEqual(['real.yaml']);
});

it('refuses a stale version, a fixed key and wrong values, and changes nothing', () => {
  const { file, view, save, write, audit } = desk('');
  const { version } = view();
  write('# Mine\n');
  expect(refusal(() => save({ previews: false }, version))).toMatchObject({ status: 409, code: 'settings_changed' });
  expect(refusal(() => save({ hermes_command: 'other' }))).toMatchObject({ status: 403, code: 'fixed_setting' });
  expect(refusal(() => save({ budget: { usd: 0 }, prices: { 'gpt-4.1': { input: 1 } } })).fields).toEqual([
    { path: ['prices', 'gpt-4.1', 'output'], message: 'is missing' },
    { path: ['budget', 'usd'], message: 'must be more than 0' },
  ]);
  expect([fs.readFileSync(file, 'utf8'), audit()]).toEqual(['# Mine\n', []]);
});

it('says so when the file cannot be written', () => {
  const { file, save, audit, live } = desk();
  fs.symlinkSync(join(dirname(file), '..', 'gone', 'too'), dirname(file));
  expect(refusal(() => save({ previews: false }))).toMatchObject({ status: 422, code: 'settings_unwritable' });
  expect([live.policy.showsPreviews, audit()[0].result]).toEqual([true, 'failed']);
});

it('is for operators, and stays read-only whatever the file comes to say', async () => {
  const { own, view, save, edit } = desk('read_only: true\n');
  expect(refusal(() => own.view(VIEWER)).code).toBe('forbidden');
  edit('read_only: false\n');
  expect(view().awaitingRestart).toEqual(['read_only']);
  expect(refusal(() => save({ previews: false })).code).toBe('read_only');
  expect(refusal(() => own.installGate(OPERATOR)).code).toBe('read_only');
  await expect(own.test({ id: '' }, OPERATOR)).rejects.toMatchObject({ code: 'read_only' });
});

it('asks for a restart only where no flag overrides the key', () => {
  const { w, view, edit } = desk('', { port: 1 });
  edit('port: 2\n');
  expect([view().overridden, view().awaitingRestart]).toEqual([{ port: '--port' }, []]);
  expect(codesOf(w.look())).not.toContain('settings_restart');
  edit('host: localhost\n');
  expect(codesOf(w.look())).toContain('settings_restart');
});

it('keeps secrets through changes to other channels, and never shows them', () => {
  const { live, view, save, audit } = desk(SECRETS);
  const [, ntfy] = view().settings.alerts.channels;
  const added = { type: 'discord', url: 'https://discord.example/SECRET4' };
  const answer = save({
    alerts: { channels: [{ ...ntfy, group: false }, added], dead_man_url: 'https://ping.example/SECRET5' },
  });
  expect(live.alerts.channels).toEqual([
    { type: 'ntfy', url: 'https://ntfy.example/SECRET2', token: 'SECRET3', group: false },
    added,
  ]);
  expect(JSON.stringify([answer, audit()])).not.toContain('SECRET');
  expect(audit()[0].detail).toMatch(/a secret → another.*slack.example\]: removed.*group: not set → false.*: added/);
});

it('sends a token to a new address only if it is given again', () => {
  const { live, view, save } = desk(SECRETS);
  const moved = { id: view().channels[1].id, url: 'https://elsewhere.example/topic' };
  expect(refusal(() => save({ alerts: { channels: [moved] } })).fields).toMatchObject([
    { path: ['alerts', 'channels', 0, 'token'] },
  ]);
  save({ alerts: { channels: [{ ...moved, token: null }] } });
  expect(live.alerts.channels).toEqual([{ type: 'ntfy', url: moved.url }]);
});

it.each([
  '    - { type: ntfy, token SECRET }',
  '    - { type: ntfy, https://ntfy.example/SECRET }',
  '    - { type: ntfy, url: ntfy.example/SECRET }',
  '    - token: |SECRET',
  '    - token: *SECRET',
])('keeps the last good settings after the line %j, and names it without its secret', (line) => {
  const { w, live, view, save, edit } = desk(SECRETS);
  edit(`${SECRETS}${line}\n`);
  const { message } = w.look().problems.find(({ code }) => code === 'settings_file');
  expect(message).toContain('line 6');
  expect(message + JSON.stringify(view())).not.toContain('SECRET');
  expect(live.alerts.channels).toHaveLength(2);
  expect(refusal(() => save({ previews: false })).code).toBe('settings_broken');
  edit(SECRETS);
  expect(codesOf(w.look())).not.toContain('settings_file');
});

it('keeps its limits while an editor empties the file, or it is deleted', () => {
  const { w, file, live, write, edit, save } = desk('budget: { usd: 5 }\n');
  write('');
  live.poll();
  expect(live.policy.budgets).toHaveLength(1);
  edit('budget: { usd: 6 }\n');
  fs.rmSync(file);
  live.reload();
  expect(codesOf(w.look())).toContain('settings_file');
  expect(save({ previews: false }).settings).toEqual({ budget: { usd: 6 }, previews: false });
});

it('tests one channel, and never shows what the receiver said', async () => {
  const hook = await receiver([[403, {}, 'PRIVATE']]);
  const { own, view, audit } = desk(`alerts: { channels: [{ type: webhook, url: "${hook.url}" }] }`);
  const [{ id }] = view().channels;
  expect(await own.test({ id }, OPERATOR)).toEqual({ ok: false, error: 'HTTP 403' });
  expect(view().channels[0].lastSentAt).toBeNull();
  expect(await own.test({ id }, OPERATOR)).toEqual({ ok: true, error: null });
  expect(view().channels[0].lastSentAt).toBe(NOW);
  expect(audit().map(({ result }) => result)).toEqual(['done', 'failed']);
});

it('alerts, digests and pings as a file that appears after the start says', async () => {
  const [first, second, switchboard] = await Promise.all([receiver([]), receiver([]), receiver([])]);
  const { w, live, edit } = desk();
  vi.useFakeTimers({ toFake: ['setInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const alerts = startAlerts(w.monitor, live, 'https://watch.example', senderWith({}));
  const run = async (seconds) => {
    for (let passed = 0; passed < seconds; passed += 10) {
      w.pass(10);
      vi.advanceTimersByTime(1000);
      await alerts.sent();
    }
  };
  const source = (hook, at) =>
    `time_zone: UTC\nalerts: { digest_at: "${at}", dead_man_url: "${switchboard.url}", channels: [{ type: webhook, url: "${hook.url}" }] }`;
  await run(20);
  edit(source(first, '08:01'));
  await run(60);
  expect(first.alerts().map(({ kind }) => kind)).toEqual(['digest']);
  expect(switchboard.requests).not.toHaveLength(0);
  edit(source(second, '08:01'));
  w.pass(DAY);
  await run(20);
  expect([first.alerts().length, second.alerts().map(({ kind }) => kind)]).toEqual([1, ['digest']]);
});

it('keeps its settings when the file is left empty, but not when the page clears the last one', () => {
  const { w, live, edit, save } = desk('budget: { usd: 5 }\n');
  edit('');
  expect(live.policy.budgets).toHaveLength(1);
  expect(w.look().problems.find(({ code }) => code === 'settings_file').message).toContain('It is empty');
  expect(save({ previews: false }).settings).toEqual({ budget: { usd: 5 }, previews: false });
  expect(save({ budget: null, previews: null }).settings).toEqual({});
  expect(live.policy.budgets).toEqual([]);
  expect(codesOf(w.look())).not.toContain('settings_file');
});

it('audits senders one by one', () => {
  const { save, audit } = desk('');
  const sender = (id, role) => ({ platform: 'irc', id, name: id.toUpperCase(), role });
  save({ chat: { senders: [sender('a', 'operator'), sender('b', 'viewer')] } });
  save({ chat: { senders: [sender('b', 'operator'), sender('c', 'viewer')] } });
  expect(audit()[0].detail.split('; ')).toEqual([
    'chat.senders[A, operator, irc a]: removed',
    'chat.senders[B, operator, irc b].role: viewer → operator',
    'chat.senders[C, viewer, irc c]: added.',
  ]);
});

const COVERED = 'budget: { day_usd: 40 }\nguardrails: { pause: [loop, budget] }\n';
const tonight = (w, view) => {
  const snapshot = w.look();
  const gaps = snapshot.cover.gaps.filter(({ code }) => code !== 'no_gate');
  return answerOf([{ ...snapshot, cover: { ...snapshot.cover, gaps } }], [{ state: 'current' }], view()).split('.')[0];
};

it('says Yes for tonight only while the last alert or test arrived', async () => {
  const hook = await receiver([[200], [410], [200], [200], [500]]);
  const { w, live, own, view } = desk(`${COVERED}alerts: { channels: [{ type: webhook, url: "${hook.url}" }] }`);
  const state = new AlertState(w.monitor.store, w.monitor.home.pinnedFile ?? w.monitor.home.kanbanRoot);
  const outbox = new Outbox(state, live.alerts.channels, w.monitor.clock, senderWith({}));
  const test = () => own.test({ id: view().channels[0].id }, OPERATOR);
  const alert = () => {
    state.store.write(() => outbox.add(testAlert('https://watch.example', NOW)));
    return outbox.flush();
  };
  const answers = [tonight(w, view)];
  for (const send of [test, alert, test, alert, test]) answers.push(await send().then(() => tonight(w, view)));
  expect(answers).toEqual(['Partly', 'Yes', 'Partly', 'Yes', 'Yes', 'Partly']);
});

it.each([
  ['digest', 'Partly'],
  ['guardrail', 'Yes'],
])('answers for tonight, when the only channel takes %s alerts, %s', async (kind, answer) => {
  const { url } = await receiver([]);
  const { w, own, view } = desk(`${COVERED}alerts: { channels: [{ type: webhook, url: "${url}", kinds: [${kind}] }] }`);
  await own.test({ id: view().channels[0].id }, OPERATOR);
  expect(tonight(w, view)).toBe(answer);
});
