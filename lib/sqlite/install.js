// Makes sure that SQLite's addon loads. Plain JavaScript, since it runs before anything is built.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const NODE_20_FOLDER = join(import.meta.dirname, 'node20');
const INSTALL = 'npm install --no-package-lock --no-audit --no-fund --ignore-scripts=false';
const isNode20 = parseInt(process.versions.node) < 22;

/**
 * Why the addon does not load, or null if it does.
 * @type {() => string | null}
 */
function loadFailure() {
  try {
    const Database = createRequire(import.meta.url)('./driver.cjs');
    new Database(':memory:').close();
    return null;
  } catch (error) {
    return /** @type {Error} */ (error).message.split('\n')[0] ?? '';
  }
}

/** Version 12 cannot be a dependency: npm would then compile it on every Node. @type {() => void} */
export function installForNode20() {
  if (!isNode20 || existsSync(join(NODE_20_FOLDER, 'node_modules/better-sqlite3/build/Release/better_sqlite3.node')))
    return;
  console.error('Installing SQLite for Node 20, once. If it has to be compiled, that takes a few minutes.');
  // An outer npm passes its own target on in these.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^npm_config_(?:global|location|(?:local_|global_)?prefix|dry_run)$/i.test(name),
  );
  const env = /** @type {NodeJS.ProcessEnv} */ (Object.fromEntries(inherited));
  spawnSync(INSTALL, { cwd: NODE_20_FOLDER, shell: true, stdio: 'ignore', env });
}

/**
 * What to tell the user if the addon cannot be made to load, else null.
 * @type {() => string | null}
 */
export function sqliteProblem() {
  installForNode20();
  const failure = loadFailure();
  if (failure === null) return null;
  const remedy = isNode20
    ? `Use Node 22 or later, which needs no compiler. Or install Python, make and a C++ compiler, and in ${NODE_20_FOLDER} run: ${INSTALL} && npm rebuild`
    : 'Install Lapsewatch again, or in a checkout run: npm ci. The addon comes built for Linux, macOS and Windows on x64 and arm64.';
  return `SQLite’s addon does not load on Node ${process.versions.node} (${failure}). ${remedy}`;
}
