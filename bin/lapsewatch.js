#!/usr/bin/env node
import { dirname } from 'node:path';
import { sqliteProblem } from '../lib/sqlite/install.js';
import { keepHeapSmall } from './heap.js';

keepHeapSmall();

process.env.NODE_ENV = 'production';
process.env.NEXT_TELEMETRY_DISABLED = '1';

const packageRoot = dirname(import.meta.dirname);
// `npm start` moves to the package's folder, but relative paths in flags mean the folder they were typed in.
if (process.env.npm_lifecycle_event === 'start' && process.cwd() === packageRoot) {
  process.chdir(process.env.INIT_CWD ?? packageRoot);
}

const problem = sqliteProblem();
if (problem) {
  console.error(`lapsewatch: ${problem}`);
  // A check that could not run is "unknown".
  process.exit(process.argv.includes('check') ? 3 : 1);
}

const { main } = await import('../dist/cli.js');
await main(process.argv, packageRoot);
