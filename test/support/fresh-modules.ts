import { vi } from 'vitest';

// Test files share a process, so that packages load once. Our own modules, and their state, start afresh in each file.
vi.useRealTimers().restoreAllMocks().unstubAllEnvs().unstubAllGlobals().resetModules();
