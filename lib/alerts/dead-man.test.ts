import { receiver } from '@/test/support/network';
import { MINUTE, world } from '@/test/support/world';
import { expect, it } from 'vitest';
import { DeadMan } from './dead-man';

/** What the pages say after each answer. */
async function problemsAfter(...answers) {
  const w = world();
  const service = await receiver([...answers]);
  const deadMan = new DeadMan(w.monitor, service.url);
  const said = [];
  for (let ping = 0; ping < answers.length; ping += 1) {
    w.pass(MINUTE);
    await deadMan.pingIfWell(true);
    said.push(deadMan.problems());
  }
  expect(service.requests).toHaveLength(answers.length);
  return said.map((problems) => (problems.length > 0 ? JSON.stringify(problems) : null));
}

it.each([
  [[200, {}, 'OK (not found)'], 'no check at this address'],
  [[200, {}, 'OK (rate limited)\n'], 'ignored the ping (rate limited)'],
  [[301, { Location: '/elsewhere' }], 'redirects'],
  [[404, {}, 'not found'], 'HTTP 404'],
])('says that a ping answered %j did not count, until one does', async (answer, words) => {
  expect(await problemsAfter(answer, [200, {}, 'OK'])).toEqual([expect.stringContaining(words), null]);
});

it('takes other services’ ways of saying yes', async () => {
  const answers = [[201, {}, 'Created'], [202, {}, 'Got it, thanks!'], [200, {}, '{"ok":true}'], [204]];
  expect(await problemsAfter(...answers)).toEqual([null, null, null, null]);
});
