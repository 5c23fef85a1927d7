import { site } from '@/test/support/world';
import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, inject, it } from 'vitest';
import { until } from './gated';
import { realGateway } from './gateway';
import { ircServer } from './irc-server';
import { finishCard, modelServer } from './model-server';

it('a loop is paused, its alert reaches a chat, and only a listed sender can resume it there', async () => {
  const s = site({ hasBoard: false });
  const irc = await ircServer('#ops');
  s.settings({
    hermes_command: join(dirname(inject('python')), 'hermes'),
    guardrails: { pause: ['loop'] },
    alerts: { channels: [{ type: 'hermes', to: 'irc', kinds: ['guardrail'] }] },
    chat: { senders: [{ platform: 'irc', id: 'lead', name: 'The lead', role: 'operator' }] },
  });
  // Hermes lets both in, so any refusal is Lapsewatch's.
  const env = Object.entries({ ...irc.env, IRC_ALLOWED_USERS: 'lead,guest' });
  writeFileSync(join(s.home.root, '.env'), env.map(([key, value]) => `${key}="${value}"\n`).join(''));
  let isLooping = true;
  const model = await modelServer(() => (isLooping ? 'echo not yet' : finishCard()), { delayMs: 200 });
  // A gateway loads its plugins as it starts.
  const hermes = await realGateway(s, model.url, { beforeStart: () => s.runAsync('plugin', 'install') });
  const server = await s.serve();
  const card = await hermes.create('A private title', 'coder');
  const pauses = async () => (await server.get('/api/pauses')).pauses;

  await until(pauses).toMatchObject([{ guardrail: 'loop', cardId: card, effect: { waiting: 1 } }]);
  isLooping = false;
  const calls = model.calls.length;
  await until(() => irc.heardBy('#ops')).toMatch(/\/lapsewatch resume \w+$/);
  const [command] = /\/lapsewatch resume \w+$/.exec(irc.heardBy('#ops'));
  expect(irc.heardBy('#ops')).toContain('works only on the machine');

  await until(irc.hasGateway).toBe(true);
  irc.say('guest', command);
  await until(() => irc.heardBy('guest')).toMatch(/^You are not listed\. Your sender id on irc is guest\./);
  irc.say('lead', '/lapsewatch');
  await until(() => irc.heardBy('lead')).toContain('Spent today');
  expect(irc.heardBy('lead')).toContain(command);
  expect([(await pauses()).length, model.calls.length]).toEqual([1, calls]);

  irc.say('lead', command);
  await until(() => irc.heardBy('lead')).toContain('is resumed');
  await until(() => hermes.outcomesOf(card)).toEqual(['completed']);
  const { entries } = await server.get('/api/audit');
  expect(entries.filter(({ action }) => action === 'resume')).toMatchObject([{ name: 'The lead', result: 'done' }]);
  expect(irc.heardBy('#ops') + irc.heardBy('lead')).not.toContain('private');

  await server.stop('SIGTERM');
  irc.say('lead', '/lapsewatch pause');
  await until(() => irc.heardBy('lead')).toContain('Lapsewatch is not running');
});
