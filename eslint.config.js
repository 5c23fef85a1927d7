import next from 'eslint-config-next/core-web-vitals';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';
import { noCircles } from './scripts/no-circles.js';

const TESTS = ['**/*.test.ts', 'test/**', 'e2e/**'];
const lib = (...names) => names.map((name) => `@/lib/${name}/*`);
const SQLITE = ['better-sqlite3', '\\#sqlite'];
const ABOVE_THE_MONITOR = [
  ...lib('control', 'service', 'alerts', 'chat', 'api', 'cli', 'client', 'demo'),
  '@/components/*',
];
const SERVER_ONLY = [
  ...lib('hermes', 'store', 'monitor', 'control', 'service', 'alerts', 'chat', 'api', 'cli'),
  ...SQLITE,
];
const PURE = [...SERVER_ONLY, '!@/lib/hermes/pure', 'node:*', '@/lib/log/*'];
const BOARD_WRITES = '@/lib/hermes/write/*';
/** Above the monitor, a board is reached through its handle alone. */
const MONITOR_INSIDES = ['@/lib/monitor/*', '!@/lib/monitor/handle', '!@/lib/monitor/clock', '!@/lib/monitor/patience'];
const OUTWARD = [...lib('chat', 'api', 'cli', 'client', 'demo'), '@/components/*', ...SQLITE];

/** Data flows one way. `code` may be named in a type but not run; `anything` may not even be named. */
function boundary(files, { code = [], anything = [] }) {
  const message = 'See docs/architecture.md.';
  const patterns = [
    { group: code, allowTypeImports: true, message },
    { group: anything, message },
    // A relative path could slip past the rest.
    { group: ['../*'], message: 'Import other folders by @/.' },
  ].filter(({ group }) => group.length > 0);
  return { files, ignores: TESTS, rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns }] } };
}

export default defineConfig(
  globalIgnores(['.next', 'dist', '.venv', 'test-results', 'playwright-report', 'next-env.d.ts']),
  next,
  typescript.configs.strict,
  {
    files: ['**/*.{ts,tsx}'],
    ignores: TESTS,
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  {
    files: ['**/*.{ts,tsx}'],
    plugins: { local: { rules: { 'no-circles': noCircles } } },
    rules: { 'local/no-circles': 'error' },
  },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  boundary(['lib/hermes/**'], { anything: [...ABOVE_THE_MONITOR, ...lib('rules', 'contract', 'store', 'monitor')] }),
  boundary(['lib/rules/**', 'lib/contract/**'], {
    code: PURE,
    anything: [...ABOVE_THE_MONITOR, ...lib('store', 'monitor')],
  }),
  boundary(['lib/settings/**'], {
    code: lib('api', 'store'),
    anything: [...lib('monitor', 'control', 'service', 'cli', 'client', 'demo'), ...SQLITE],
  }),
  boundary(['lib/store/**'], { anything: [...ABOVE_THE_MONITOR, ...lib('monitor'), BOARD_WRITES] }),
  boundary(['lib/monitor/**'], { anything: [...ABOVE_THE_MONITOR, ...SQLITE, BOARD_WRITES] }),
  boundary(['lib/control/**'], { anything: [...OUTWARD, ...MONITOR_INSIDES, ...lib('service', 'alerts')] }),
  boundary(['lib/service/**'], { anything: [...OUTWARD, ...MONITOR_INSIDES, ...lib('alerts')] }),
  boundary(['lib/service/queries/**'], {
    code: [...lib('store'), '!@/lib/store/faults'],
    anything: [...OUTWARD, ...MONITOR_INSIDES, ...lib('alerts', 'service/commands'), BOARD_WRITES],
  }),
  boundary(['lib/alerts/**'], { anything: [...OUTWARD, ...MONITOR_INSIDES, ...lib('service'), BOARD_WRITES] }),
  boundary(['lib/chat/**'], { anything: [...OUTWARD, ...MONITOR_INSIDES, BOARD_WRITES, '!@/lib/hermes/write/chat'] }),
  boundary(['lib/api/**'], { code: lib('service'), anything: lib('hermes', 'monitor', 'alerts', 'cli', 'client') }),
  boundary(['app/**'], { anything: [...SERVER_ONLY, '!@/lib/api/*'] }),
  boundary(['components/**', 'lib/client/**'], {
    // The schemas would bring zod into the page.
    code: ['@/lib/hermes/*', '!@/lib/hermes/pure', '@/lib/contract/inputs', '@/lib/contract/routes', 'zod'],
    anything: [...SERVER_ONLY, '!@/lib/hermes/*', 'node:*'],
  }),
);
