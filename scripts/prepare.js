// Installs and builds whatever is missing or out of date. Plain JavaScript, since it runs before anything is installed.
import { spawn, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { findChromium } from './find-chromium.js';

const INSTALL_STAMP = 'node_modules/.lapsewatch-install';
const BUILD_STAMP = 'dist/.sources';
const SOURCES = [
  'app',
  'components',
  'lib',
  'public',
  'scripts/prepare.js',
  'next.config.js',
  'package.json',
  'package-lock.json',
];

/** @type {(paths: string[]) => string} */
function fingerprint(paths) {
  const hash = createHash('sha256');
  /** @type {(path: string) => void} */
  const add = (path) => {
    if (path.endsWith('node_modules')) return;
    if (statSync(path).isDirectory()) readdirSync(path).forEach((name) => add(join(path, name)));
    else if (!path.endsWith('.test.ts')) hash.update(path).update(readFileSync(path));
  };
  paths.filter(existsSync).forEach(add);
  return hash.digest('hex');
}

/** @type {(stamp: string, expected: string) => boolean} */
const isCurrent = (stamp, expected) => existsSync(stamp) && readFileSync(stamp, 'utf8') === expected;

/**
 * Output goes to stderr, so that `npm start -- check --json` prints only its answer.
 * @type {(command: string) => void}
 */
function run(command) {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: '1' };
  const { status } = spawnSync(command, { shell: true, stdio: ['ignore', 2, 2], env });
  if (status !== 0) process.exit(status ?? 1);
}

/** @type {() => Promise<void>} */
async function build() {
  const esbuild = await import('esbuild');
  rmSync('dist', { recursive: true, force: true });
  await esbuild.build({
    entryPoints: { cli: 'lib/cli/main.ts' },
    outdir: 'dist',
    bundle: true,
    // Node keeps a module's text in memory, so what few need is loaded apart.
    splitting: true,
    platform: 'node',
    format: 'esm',
    target: 'node20',
    external: ['next', '#sqlite'],
    // Bundled CommonJS packages still call require() for Node's own modules.
    banner: {
      js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
    },
  });
  run('node node_modules/next/dist/bin/next build');
}

/**
 * npm leaves `gypfile: false` out of the lockfile, and npm 10 then calls node-gyp, which needs Python and make.
 * @type {() => void}
 */
function markSqlitePrebuilt() {
  const lock = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  lock.packages['node_modules/better-sqlite3'].gypfile = false;
  writeFileSync('package-lock.json', `${JSON.stringify(lock, null, 2)}\n`);
}

process.chdir(dirname(import.meta.dirname));

// Compiling SQLite for Node 20 keeps one core busy for a minute, and nothing below needs it.
const sqlite = once(spawn(process.execPath, ['lib/sqlite/postinstall.js'], { stdio: ['ignore', 2, 2] }), 'exit');
const npmJustInstalled =
  process.env.npm_lifecycle_event === 'prepare' && ['ci', 'install'].includes(process.env.npm_command ?? '');
if (npmJustInstalled) markSqlitePrebuilt();
const lockfile = fingerprint(['package-lock.json']);
// When all is current nothing is written, so several suites can start at once.
if (!isCurrent(INSTALL_STAMP, lockfile)) {
  if (!npmJustInstalled) run('npm ci --include=dev --no-dry-run --ignore-scripts');
  writeFileSync(INSTALL_STAMP, lockfile);
}

const sources = fingerprint(SOURCES);
if (!process.argv.includes('--no-build') && (!isCurrent(BUILD_STAMP, sources) || !existsSync('.next/BUILD_ID'))) {
  await build();
  writeFileSync(BUILD_STAMP, sources);
}

if (process.argv.includes('--browser') && !findChromium()) run('node node_modules/playwright/cli.js install chromium');
await sqlite;
