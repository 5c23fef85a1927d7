import { Alerter } from '@/lib/alerts/alerter';
import { hermesText } from '@/lib/alerts/channels/hermes';
import { ending } from '@/lib/demo/sim-endings';
import { codeFor } from '@/lib/store/chat-codes';
import { pausing } from '@/test/support/pausing';
import { asking, rejectedKey, running } from '@/test/support/stories';
import { dump, HOUR, MINUTE, NOW, OPERATOR } from '@/test/support/world';
import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { answerWaiting } from './start';

const from = (id, platform = 'irc', chat = '#ops') => ({ platform, id, chat });
const chatSenders = [
  { platform: 'irc', id: 'lead', name: 'The lead', role: 'operator' },
  { platform: 'irc', id: 'wall', name: 'The wall', role: 'viewer' },
];
const SILENT = { age: 2 * HOUR, silent: 50 * MINUTE };
const commandsIn = (text) => [...text.matchAll(/send \/lapsewatch (.+)/g)].map(([, words]) => words);
const commandIn = (text) => commandsIn(text)[0];
const codeIn = (text) => commandIn(text).split(' ')[1];

/** A world, and the plugin's side of its chat files. */
function chatting(guardrails = {}, channels = [{ type: 'hermes', to: 'irc' }]) {
  const p = pausing(guardrails, { chatSenders });
  const { w } = p;
  const folder = join(w.home.root, 'lapsewatch/chat');
  mkdirSync(folder, { recursive: true });
  const deliver = async (source) => {
    writeFileSync(join(folder, 'a.request'), source);
    w.look();
    await answerWaiting({ monitor: w.monitor, reconciler: w.control.reconciler, channels: () => channels });
    return readFileSync(join(folder, 'a.reply'), 'utf8');
  };
  const sayExactly = (words, sender = from('lead'), more = {}) =>
    deliver(JSON.stringify({ version: 1, sender, words, expiresAtMs: Date.now() + 600_000, ...more }));
  const say = async (...args) => (await sayExactly(...args)).replaceAll('\u2060', '');
  const alerts = async () => {
    const sent = [];
    const send = async (_, alert) => (sent.push(hermesText(alert)), { ok: true, waitSeconds: 0 });
    const alerter = new Alerter(w.monitor, { channels, digestAt: null, baseUrl: 'https://watch.example', send });
    for (let turn = 0; turn < 8; turn += 1) await (w.pass(10).look(), alerter.evaluate(), alerter.outbox.flush());
    return sent;
  };
  const audit = () => w.service.audit(undefined, OPERATOR).entries;
  return { ...p, folder, deliver, say, sayExactly, alerts, audit };
}

it('resumes past a limit by the alert’s code, after a restart, and names the new limit', async () => {
  const { w, worker, settle, alerts, say, pauses, audit } = chatting({ runUsd: 5, pauses: ['run_usd'] });
  worker({ usd: 6 });
  await settle();
  const [alert] = await alerts();
  expect(alert).toMatch(/\/lapsewatch resume [a-z]\d$/);
  w.shutDown();
  for (const amount of ['1,200', '1.200', '0', '-3', 'lots'])
    expect(await say(`${commandIn(alert)} ${amount}`)).toContain('Nothing was done');
  expect(pauses()).toHaveLength(1);
  expect(await say(`${commandIn(alert).toUpperCase()}. 10,00 dollars`)).toMatch(/resumed.*new limit is \$16/);
  expect(pauses()).toEqual([]);
  expect(audit()[0]).toMatchObject({ action: 'resume', name: 'The lead', actor: 'irc chat', result: 'done' });
  expect(await say(commandIn(alert))).toContain('already ended');
});

it('resumes a person’s pause, and leaves the budget’s pause and its limit alone', async () => {
  const { w, worker, settle, say, pauses } = chatting({ pauses: ['budget'] });
  w.policy = { ...w.policy, budgets: [{ board: null, unit: 'usd', limit: 5 }] };
  const { id } = worker({ usd: 6 });
  await settle();
  w.board.end(id, w.now, ending.completed());
  const own = await say('pause');
  expect(await say('resume')).toContain('Say which');
  expect(await say(commandIn(own))).toContain('All work is still paused by the budget.');
  expect([pauses(), w.monitor.budgets()]).toMatchObject([[{ guardrail: 'budget' }], [{ limit: 5 }]]);
});

it('pauses the home, and an old code never resumes a later pause', async () => {
  const { say, pauses } = chatting();
  const first = await say('pause all');
  expect(first).toContain('All work is paused.');
  expect(commandIn(await say('resume'))).toBe(commandIn(first));
  expect(await say(`${commandIn(first)} 5`)).toContain('takes no amount');
  expect(await say(commandIn(first))).toContain('All work is resumed');
  await say('pause');
  expect(await say(commandIn(first))).toContain('already ended');
  expect(pauses()).toMatchObject([{ scope: 'home', by: 'The lead' }]);
});

it('tells a stranger only their id, and lets a viewer look but not act', async () => {
  const { w, say, pauses, audit } = chatting();
  expect(await say('pause', from('guest'))).toMatch(/^You are not listed\. Your sender id on irc is `guest`\./);
  expect(await say('', from('lead', 'telegram'))).toContain('not listed');
  expect(await say('pause', null)).toContain('refused');
  expect(await say('', from('wall'))).toContain('OK. Nothing needs you.');
  expect(await say('pause', from('wall'))).toContain('needs an operator');
  expect(audit()).toMatchObject([{ name: 'The wall', result: 'refused' }]);
  w.policy = { ...w.policy, isReadOnly: true };
  expect(await say('pause')).toContain('read-only');
  w.policy = { ...w.policy, chatSenders: [] };
  expect(await say('')).toContain('not listed');
  expect(pauses()).toEqual([]);
});

it('says in a chat without titles what a person has paused, and that it was resumed', async () => {
  const { say, alerts } = chatting();
  await alerts();
  const paused = await say('pause');
  expect((await alerts()).join()).toMatch(/Paused by a person\. All work/);
  await say(commandIn(paused));
  expect((await alerts()).join()).toContain('A person resumed it.');
});

it('does nothing for words that it does not understand', async () => {
  const { say, pauses } = chatting();
  for (const words of ['help', 'hold', 'pause all the work', 'constructor k7', 'resume k7'])
    expect(await say(words)).toMatch(/says what needs you|No alert has that code/);
  expect(pauses()).toEqual([]);
});

it('keeps, holds and releases the run that an alert described', async () => {
  const { w, alerts, say } = chatting();
  const id = running(w.board, NOW, SILENT);
  const [alert] = await alerts();
  expect(commandIn(alert)).toMatch(/^keep /);
  expect(await say(commandIn(alert))).toContain('another 1h');
  const held = await say(`hold ${codeIn(alert)}`);
  expect(w.board.row(id).status).toBe('scheduled');
  for (const words of ['', 'resume', `resume ${id}`]) {
    const reply = await say(words);
    expect([reply, commandIn(reply)]).toEqual([expect.stringContaining(`${id} is held by The lead.`), commandIn(held)]);
  }
  await say(commandIn(held));
  expect(w.board.row(id).status).toBe('ready');
});

it('leaves a card alone once it has moved on to another run', async () => {
  const { w, say, pauses } = chatting();
  const id = running(w.board, NOW, SILENT);
  const code = codeIn(await say(''));
  w.board.end(id, NOW, ending.exit(1));
  w.board.claim(id, NOW);
  const before = dump(w.board);
  for (const verb of ['pause', 'keep', 'hold']) expect(await say(`${verb} ${code}`)).toContain('has moved on');
  expect([dump(w.board), pauses()]).toEqual([before, []]);
});

it('offers a pause for a loop that can wait, and a release for one that a guardrail held', async () => {
  const gated = chatting();
  const { id } = gated.worker({ isLooping: true });
  await gated.say(commandIn(await gated.say('')));
  expect(gated.pauses()).toMatchObject([{ scope: 'card', cardId: id }]);
  expect(commandsIn(await gated.say(''))).toContain(commandIn(await gated.say('resume')));

  const { worker, settle, say, statusesOf } = chatting({ runUsd: 5, holds: ['run_usd'] });
  const costly = worker({ usd: 6 });
  await settle();
  expect(statusesOf(costly)).toEqual(['scheduled']);
  await say(commandIn(await say('')));
  expect(statusesOf(costly)).toEqual(['ready']);
});

it('unblocks each question by itself, with a note, and not one that was asked since', async () => {
  const { w, say, statusesOf } = chatting();
  const cards = [asking(w.board, NOW - 60), asking(w.board, NOW - 30)];
  const status = await say('');
  const [first, second] = cards.map((id) => commandIn(status.split('\n').find((line) => line.includes(id))));
  expect(await say(`${first} Use MIT; $(not a command)`)).toBe(`${cards[0]} is unblocked, and now ready.`);
  expect(JSON.stringify(dump(w.board).task_comments)).toContain('Use MIT; $(not a command)');
  w.board.claim(cards[0], NOW);
  w.board.end(cards[0], NOW, ending.question('And the name?'));
  expect(await say(first)).toContain('Nothing was done');
  await say(second);
  expect(statusesOf(...cards)).toEqual([expect.not.stringMatching('ready'), 'ready']);
});

it('unblocks the cards of one cause together, but none that stopped after the alert', async () => {
  const { w, alerts, say, statusesOf } = chatting();
  const told = [rejectedKey(w.board, NOW - 60), rejectedKey(w.board, NOW - 30)];
  const [alert] = await alerts();
  const later = rejectedKey(w.board, w.now);
  expect(await say(commandIn(alert))).toBe('2 cards are unblocked, and now ready.');
  expect(statusesOf(...told, later)).toEqual(['ready', 'ready', 'blocked']);
});

it('gives the verdict, three incidents and today’s spend, with titles only where the channel has them', async () => {
  const channels = [{ type: 'hermes', to: 'irc:#ops', titles: true }];
  const { worker, say, sayExactly } = chatting({}, channels);
  for (let count = 0; count < 4; count += 1) worker({ isLooping: true, title: 'Private MEDIA:/tmp/a.png' });
  const elsewhere = await say('', from('lead', 'irc', '#other'));
  expect(elsewhere).toMatch(/^Lapsewatch · Act\.[^]*And 1 more\.\nSpent today: \$4\.00\.$/);
  expect(commandsIn(elsewhere)).toHaveLength(3);
  expect(elsewhere).not.toContain('Private');
  expect(await sayExactly('')).toContain('Private');
  expect(await sayExactly('')).not.toMatch(/MEDIA:|\/tmp/);
});

it('obeys no request that is late or damaged, and clears away old files', async () => {
  const { folder, deliver, say, pauses } = chatting();
  writeFileSync(join(folder, 'old.reply'), '');
  utimesSync(join(folder, 'old.reply'), 0, 0);
  expect(await say('pause', from('lead'), { expiresAtMs: Date.now() - 1 })).toContain('nothing was done');
  expect(await deliver('{"version": 1, "wor')).toContain('nothing was done');
  expect([pauses(), readdirSync(folder)]).toEqual([[], ['a.reply']]);
});

it('never gives one code to two subjects', () => {
  const { store } = chatting().w.monitor;
  const codes = () => store.write(() => Array.from({ length: 500 }, (_, pauseId) => codeFor(store, 'a', { pauseId })));
  const first = codes();
  expect(new Set(first).size).toBe(500);
  expect(codes()).toEqual(first);
});

it.each([
  ['irc', 'KIT', true],
  ['irc', 'kit_', false],
  ['irc', '\u212Ait', false],
  ['slack', 'KIT', false],
])('on %s, takes %s for the listed kit: %s', async (platform, id, isListed) => {
  const { w, say } = chatting();
  w.policy = { ...w.policy, chatSenders: [{ platform, id: 'kit', name: 'On call', role: 'viewer' }] };
  expect(await say('', from(id, platform))).toMatch(isListed ? /^Lapsewatch · OK/ : /^You are not listed/);
});
