import { defineConfig, type TestProjectInlineConfiguration } from 'vitest/config';

const project = (name: string, include: string[], more = {}): TestProjectInlineConfiguration => ({
  extends: true,
  test: { name, include, ...more },
});

export default defineConfig({
  resolve: { alias: { '@': import.meta.dirname } },
  test: {
    expect: { poll: { timeout: 10_000 } },
    testTimeout: 120_000,
    hookTimeout: 60_000,
    projects: [
      project('unit', ['lib/**/*.test.ts', 'test/server/*.test.ts']),
      project('hermes', ['test/hermes/*.test.ts'], { globalSetup: 'test/hermes/setup.ts', testTimeout: 600_000 }),
      project('services', ['test/services/*.test.ts']),
      project('package', ['test/package/*.test.ts'], { testTimeout: 1_200_000 }),
    ],
  },
});
