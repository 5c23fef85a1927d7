import next from 'eslint-config-next/core-web-vitals';
import { defineConfig, globalIgnores } from 'eslint/config';
import typescript from 'typescript-eslint';

const TESTS = ['**/*.test.ts', 'test/**', 'e2e/**'];
const SERVER_ONLY = [
  '@/lib/hermes/*',
  '@/lib/store/*',
  '@/lib/monitor/*',
  '@/lib/service/*',
  '@/lib/alerts/*',
  '@/lib/cli/*',
];
const BROWSER_ONLY = ['@/lib/client/*', '@/components/*'];

/** Data flows one way. Types may be named anywhere; code may not be imported against the flow. */
function boundary(files, forbidden) {
  const patterns = [{ group: forbidden, allowTypeImports: true, message: 'See docs/architecture.md.' }];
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
  boundary(['lib/hermes/**'], ['@/lib/*/*', '!@/lib/util/*', '@/components/*']),
  boundary(['lib/rules/**'], [...SERVER_ONLY, ...BROWSER_ONLY, '!@/lib/hermes/pure', 'node:*', 'better-sqlite3']),
  boundary(['lib/store/**'], ['@/lib/monitor/*', '@/lib/service/*', '@/lib/alerts/*', '@/lib/cli/*', ...BROWSER_ONLY]),
  boundary(['lib/monitor/**'], ['@/lib/service/*', '@/lib/alerts/*', '@/lib/cli/*', ...BROWSER_ONLY, 'better-sqlite3']),
  boundary(['app/**'], [...SERVER_ONLY, 'better-sqlite3']),
  boundary(
    ['components/**', 'lib/client/**'],
    [...SERVER_ONLY, '!@/lib/hermes/pure', '@/lib/api/*', 'node:*', 'better-sqlite3', 'zod'],
  ),
);
