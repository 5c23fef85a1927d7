import { ROOT } from '@/test/support/launch';
import { ESLint } from 'eslint';
import { expect, it } from 'vitest';

const eslint = new ESLint({ cwd: ROOT });

it.each([
  ['lib/service/queries/cards.ts', '@/lib/monitor/boards/board-watcher', false],
  ['lib/service/queries/cards.ts', '@/lib/hermes/write/unblock', false],
  ['lib/service/queries/cards.ts', '@/lib/store/audit', false],
  ['lib/service/queries/cards.ts', '@/lib/monitor/handle', true],
  ['lib/service/actions/unblock.ts', '@/lib/hermes/write/unblock', true],
  ['lib/service/service.ts', '@/lib/api/viewer', false],
  ['lib/alerts/alerter.ts', '@/lib/monitor/monitor', false],
  ['lib/monitor/monitor.ts', '#sqlite', false],
  ['lib/rules/runs/forecast.ts', '@/lib/hermes/board/runs', false],
  ['lib/rules/runs/forecast.ts', '@/lib/hermes/pure/guards', true],
  ['lib/hermes/board/runs.ts', '../../rules/assess', false],
  ['lib/client/api.ts', '@/lib/service/service', false],
  ['lib/client/api.ts', '@/lib/hermes/board/runs', false],
  ['lib/client/api.ts', '@/lib/contract/errors', true],
])('%s may import %s: %s', async (filePath, module, isAllowed) => {
  const [{ messages }] = await eslint.lintText(`export { anything } from '${module}';`, { filePath });
  const broken = messages.map(({ ruleId }) => ruleId).filter((rule) => rule !== 'local/no-circles');
  expect(broken).toEqual(isAllowed ? [] : ['@typescript-eslint/no-restricted-imports']);
});

it.each([
  ["export type { Monitor } from './monitor';", 1],
  ["export const load = (): unknown => import('@/lib/monitor/boards/roster');", 1],
  ["export { sumOf } from '@/lib/util/collections';", 0],
])('in the clock, %s closes %i circles', async (text, circles) => {
  const [{ messages }] = await eslint.lintText(text, { filePath: 'lib/monitor/clock.ts' });
  expect(messages.map(({ ruleId }) => ruleId)).toEqual(Array(circles).fill('local/no-circles'));
});
