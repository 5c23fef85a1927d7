import { ending } from '@/lib/demo/sim-endings';
import { logAgent, logClient } from '@/lib/demo/sim-logs';
import { ended, heldBy } from '@/test/support/stories';
import { HOUR, NOW, OPERATOR, world } from '@/test/support/world';
import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';

const AGENT = 700;
const REFUSED = 'Kanban owner refused: no answer';

function quoting(exitCode, quote) {
  const how = ending.exit(exitCode);
  return exitCode === 75 ? how : { ...how, error: `${how.error} Worker's last output: '${quote}'` };
}

/** One run of 0.23. With no last words, its agent threw. */
function agentRun(w, exitCode, lastWords = '') {
  const id = w.board.card('Run by a gateway', NOW - 90);
  const run = w.board.claim(id, NOW - 90);
  w.board.event(id, 'worker_bound', NOW - 80, { pid: AGENT }, run);
  w.board.event(id, 'worker_result', NOW - 70, { pid: AGENT, exit_code: exitCode, last_output: lastWords }, run);
  if (!lastWords) w.board.event(id, 'worker_lost', NOW - 70, { reason: 'managed_worker_failed' }, run);
  logClient(w.home, id, lastWords ? { session: 's1', output: lastWords, exitCode } : { output: REFUSED, exitCode });
  w.board.end(id, NOW - 60, quoting(exitCode, lastWords || REFUSED));
  if (exitCode !== 75) w.board.giveUp(id, NOW - 60);
  return id;
}

it.each([
  [75, 'Billing or credits exhausted: HTTP 402: Pay up\n\nSee your account page.', 'act', [{ fault: 'balance' }]],
  [75, 'API call failed after 3 retries: HTTP 503: Busy', 'ok', []],
  [75, 'You’ve hit your daily limit.', 'watch', []],
  [1, "You've hit your weekly limit.", 'act', [{ fault: 'plan' }]],
  [78, 'HTTP 401: Bad key', 'act', [{ fault: 'key' }]],
  [0, 'HTTP 401: that is what the sandbox says', 'act', [{ cause: 'protocol', fault: null }]],
  [1, 'I found this in the tests.\nError: HTTP 401\nI will fix it.', 'act', [{ cause: 'failures', fault: null }]],
])('exit %i after the last words %j is %s', (exitCode, lastWords, verdict, blocked) => {
  const w = world();
  agentRun(w, exitCode, lastWords);
  expect(w.look()).toMatchObject({ verdict, blocked });
});

it('knows an empty balance after the card’s log is deleted', () => {
  const w = world();
  agentRun(w, 75, 'HTTP 402: Pay up');
  rmSync(join(w.home.root, 'kanban', 'logs'), { recursive: true });
  expect(w.look().blocked).toMatchObject([{ fault: 'balance' }]);
});

it('takes the reset time from the agent’s lines', () => {
  const w = world();
  agentRun(w, 75, 'HTTP 429: usage limit');
  logAgent(w.home, 'coder', AGENT, `📝 Error: HTTP 429: usage limit\n📋 Details: {'resets_at': ${NOW + HOUR}}`);
  expect(w.look().rateLimit).toMatchObject({ isPlanSpent: true, resetsAt: NOW + HOUR });
});

it.each([false, true])('finds why an agent could not be built in its profile’s log (rotated: %s)', (isRotated) => {
  const w = world();
  agentRun(w, 1);
  logAgent(w.home, 'coder', AGENT, 'Traceback (most recent call last):\nAuthError: No Codex credentials stored');
  const file = join(w.home.root, 'profiles/coder/logs/managed-worker.log');
  if (isRotated) renameSync(file, `${file}.1`);
  logAgent(w.home, 'coder', AGENT * 10, 'APIError: HTTP 402: Pay up');
  expect(w.look().blocked).toMatchObject([{ cause: 'credentials', fault: 'login' }]);
});

it('blames neither the gateway nor another agent’s key when an agent throws', () => {
  const w = world();
  agentRun(w, 1);
  logAgent(w.home, 'coder', AGENT, 'KeyError: tools');
  logAgent(w.home, 'coder', AGENT + 1, 'AuthenticationError: HTTP 401');
  expect(w.look().blocked).toMatchObject([{ cause: 'failures', reason: expect.not.stringMatching(/gateway/i) }]);
  expect(w.service.triage(undefined, OPERATOR).groups[0].evidence).toContain('KeyError: tools');
});

it.each([
  [1, REFUSED, true],
  [1, `Session: s1 Too long. ${REFUSED}`, true],
  [1, `${REFUSED} Session: s2 Too long.`, false],
  [1, `${REFUSED} [kanban-worker-exit] rc=1 ImportError: yaml`, false],
  [0, `Session: s1 The docs mention ${REFUSED}`, false],
])('exit %i with the quote “%s” blames the gateway: %s', (exitCode, quote, isBlamed) => {
  const w = world();
  w.board.giveUp(ended(w.board, NOW - 50, quoting(exitCode, quote)), NOW - 50);
  expect(/gateway/i.test(w.look().blocked[0].reason)).toBe(isBlamed);
});

it.each([
  ['Session: s1 HTTP 402: Pay up Session: s2 HTTP 401: Bad key', 'key'],
  ['Provider said: HTTP 401: Bad key Session: s1 Duration: 2s', 'key'],
])('exit 78 with the quote “%s” is the fault of the %s', (quote, fault) => {
  const w = world();
  w.board.giveUp(ended(w.board, NOW - 50, quoting(78, quote)), NOW - 50);
  expect(w.look().blocked).toMatchObject([{ fault }]);
});

it.each([
  ['No model configured for profile coder; choose one', { cause: 'credentials', fault: 'model' }],
  ['workspace: no such folder', { cause: 'failures', fault: null }],
])('a launch that failed with “%s” is %j', (error, diagnosis) => {
  const w = world();
  w.board.giveUp(heldBy(w.board, NOW - 50, error), NOW - 50);
  expect(w.look().blocked).toMatchObject([diagnosis]);
});

it('takes a launch that the host refused as held for good only once Hermes has held it', () => {
  const w = world();
  const refusal = ending.spawnFailed('cannot create a scope: Permission denied');
  const id = ended(w.board, NOW - 310, { ...refusal, payload: { infrastructure: true } });
  w.board.event(id, 'respawn_guarded', NOW - 20, { reason: 'infrastructure_cooldown' });
  expect(w.look()).toMatchObject({ blocked: [], waiting: [{ reason: 'next_tick' }] });
  w.board.event(id, 'respawn_guarded', NOW, { reason: 'blocker_auth' });
  expect(w.look()).toMatchObject({ blocked: [{ id }], waiting: [{ reason: 'blocker_auth' }] });
});
