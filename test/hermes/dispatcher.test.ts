import { site } from '@/test/support/world';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { realGateway } from './gateway';
import { modelServer } from './model-server';

const SLOWLY = { timeout: 90_000, interval: 200 };

it('believes a real gateway over its files, raises no alarm as it restarts, and sees a loss fall inside its forecast', async () => {
  const s = site({ hasBoard: false });
  const model = await modelServer((_, count) => `sleep 1; echo step ${count}`);
  const hermes = await realGateway(s, model.url);
  const { get } = await s.serve();
  const board = () => get('/api/boards/default');
  await expect.poll(board, SLOWLY).toMatchObject({ dispatcher: { gateway: { state: 'up' } } });

  const config = join(s.home.root, 'config.yaml');
  writeFileSync(config, readFileSync(config, 'utf8').replace('max_in_progress: 10', 'max_in_progress: 4'));
  await expect
    .poll(board, SLOWLY)
    .toMatchObject({ problems: [{ code: 'config_not_in_force' }], hermes: { values: { maxInProgress: 10 } } });

  // The pinned release has no pause, and starts the card all the same.
  writeFileSync(join(s.home.root, 'ESTOP'), '');
  await hermes.restart();
  const id = await hermes.create('Runs out of time', 'coder', '--max-runtime', '10', '--max-retries', '1');
  const seen = new Set();
  const isRunning = async () => {
    const { verdict, dispatcher, running } = await board();
    if (running.length === 0) seen.add(verdict).add(dispatcher.state);
    return running.length > 0;
  };
  await expect.poll(isRunning, SLOWLY).toBe(true);
  expect(['act', 'paused'].filter((word) => seen.has(word))).toEqual([]);

  await expect
    .poll(async () => (await board()).selfCheck, SLOWLY)
    .toEqual({ watched: 1, inside: 1, contradictions: 0 });
  expect(hermes.outcomesOf(id)).toEqual(['timed_out']);
  const { problems, hermes: settings } = await board();
  expect(problems.map(({ code }) => code)).not.toContain('config_not_in_force');
  expect(settings.values.maxInProgress).toBe(4);
  expect(s.run('doctor').stdout).toContain('ok    Forecast on default: 1 of 1 loss');
});
