import { availableParallelism } from 'node:os';
import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';
import { scratchFolder } from './scripts/scratch-folder.js';

/** Its process cannot be used for another file afterwards. */
const DROPS_ROOT = 'test/server/permissions.test.ts';

const project = (name: string, include: string[], more = {}): TestProjectInlineConfiguration => ({
  extends: true,
  test: { name, include, ...more },
});

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    // Vitest's own choice is one fewer than the cores, but many of these tests wait for another process.
    maxWorkers: availableParallelism() + 1,
    experimental: { fsModuleCache: true },
    expect: { poll: { timeout: 30_000 } },
    // Generous, since other suites run beside these. Only a failing test waits so long.
    testTimeout: 300_000,
    hookTimeout: 60_000,
    projects: [
      project('unit', ['lib/**/*.test.ts', 'test/server/*.test.ts'], {
        exclude: [DROPS_ROOT],
        isolate: false,
        setupFiles: 'test/support/fresh-modules.ts',
        env: { TMPDIR: scratchFolder() },
      }),
      project('rootless', [DROPS_ROOT]),
      project('hermes', ['test/hermes/*.test.ts'], { globalSetup: 'test/hermes/setup.ts', testTimeout: 900_000 }),
      project('services', ['test/services/*.test.ts']),
      project('package', ['test/package/*.test.ts'], { globalSetup: 'test/hermes/setup.ts', testTimeout: 1_200_000 }),
    ],
  },
});
