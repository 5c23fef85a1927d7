import { gateInstalls } from '@/lib/hermes/host/gate-installs';
import { resolveHome } from '@/lib/hermes/host/home';
import { latch, until } from '@/test/hermes/gated';
import { realGateway, workersOf } from '@/test/hermes/gateway';
import { finishCard, modelServer, quickStep } from '@/test/hermes/model-server';
import { envIn, launch, ROOT } from '@/test/support/launch';
import { unixNow } from '@/test/support/site';
import { rejectedKey } from '@/test/support/stories';
import { site } from '@/test/support/world';
import { execFile, execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, it, onTestFinished } from 'vitest';

// The outer `npm run` passes its own project and prefix on in these.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(?:npm_|NODE_ENV$|INIT_CWD$)/.test(name)),
);
const npm = (cwd, ...args) =>
  execFileSync('npm', args, { cwd, env, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] });

/**
 * Offers the addon that this checkout compiled for Node 20 as a prebuilt one. The install's own scripts still have to
 * run and find it, and they take it only for the same version, ABI and platform.
 */
function offerCompiledSqlite(folder) {
  const driver = join(ROOT, 'lib/sqlite/node20/node_modules/better-sqlite3');
  const addon = 'build/Release/better_sqlite3.node';
  if (parseInt(process.versions.node) >= 22 || !existsSync(join(driver, addon))) return;
  const { version } = JSON.parse(readFileSync(join(driver, 'package.json'), 'utf8'));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  execFileSync('tar', ['-czf', join(folder, name), '-C', driver, addon]);
  env.npm_config_better_sqlite3_local_prebuilds = folder;
}

async function expectToWork(ours, command) {
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  expect(execFileSync(command, ['--version'], { env: envIn(ours.folder), encoding: 'utf8' })).toBe(`${version}\n`);

  execFileSync(command, ['plugin', 'install', ...ours.flags], { env: envIn(ours.folder) });
  expect(gateInstalls(resolveHome({ home: ours.home.root }, {})).map(({ state }) => state)).toEqual(
    Array(4).fill('current'),
  );

  const id = rejectedKey(ours.board, unixNow());
  const server = await launch(ours.folder, ours.flags, [], command);
  onTestFinished(async () => void (await server.stop()));
  const get = (path) => fetch(server.url + path);
  expect(await (await get('/api/boards/default')).json()).toMatchObject({ blocked: [{ id, cause: 'credentials' }] });
  for (const path of ['/boards/default', '/spend', '/wall']) {
    const page = await get(path);
    const assets = [...(await page.text()).matchAll(/(?:src|href)="(\/(?:_next|icons)\/[^"]+)"/g)].map(
      ([, asset]) => asset,
    );
    expect(assets.length).toBeGreaterThan(2);
    const answers = [page, ...(await Promise.all(assets.map(get)))];
    expect(answers.filter(({ ok }) => !ok).map(({ url }) => url)).toEqual([]);
  }
  expect(await server.stop('SIGTERM')).toBe(0);
  await expectToPauseHermes(command);
}

/** Each profile's settings, and whatever plugin files there are. */
function setUpOf(root) {
  return readdirSync(root, { recursive: true })
    .filter((path) => /(?:^|\/)(?:config\.yaml$|plugins|lapsewatch)/.test(path))
    .sort()
    .map((path) => [path, path.endsWith('.yaml') ? readFileSync(join(root, path), 'utf8') : null]);
}

async function expectToPauseHermes(command) {
  const ours = site({ hasBoard: false });
  const run = async (...args) => promisify(execFile)(command, [...args, ...ours.flags], { env: envIn(ours.folder) });
  const first = latch();
  const model = await modelServer((_, count) => (count === 1 ? first.opened.then(quickStep) : finishCard()));
  const hermes = await realGateway(ours, model.url);
  const before = setUpOf(ours.home.root);
  const server = await launch(ours.folder, ours.flags, [], command);
  onTestFinished(async () => void (await server.stop()));
  await run('plugin', 'install');

  const id = await hermes.create('Wait for me', 'coder');
  await until(() => model.calls).toHaveLength(1);
  await run('pause');
  first.open();
  await until(async () => (await fetch(`${server.url}/api/boards/default`)).json()).toMatchObject({
    running: [{ id, gate: 'waiting' }],
  });
  expect(model.calls).toHaveLength(1);
  await run('resume');
  await until(() => [hermes.outcomesOf(id), workersOf(id)]).toEqual([['completed'], []]);

  await server.stop('SIGTERM');
  await run('plugin', 'uninstall');
  expect(setUpOf(ours.home.root)).toEqual(before);
}

it('the tarball, installed globally, reads a board and pauses a real worker', async () => {
  const ours = site();
  offerCompiledSqlite(ours.folder);
  const tarball = npm(ROOT, 'pack', '--silent', '--pack-destination', ours.folder).trim();
  npm(ours.folder, 'install', '--global', '--prefix', join(ours.folder, 'prefix'), `./${tarball}`);
  await expectToWork(ours, join(ours.folder, 'prefix/bin/lapsewatch'));
});

it('the last commit, installed from a git URL, reads a board and pauses a real worker', async () => {
  const ours = site();
  offerCompiledSqlite(ours.folder);
  writeFileSync(join(ours.folder, 'package.json'), '{}');
  npm(ours.folder, 'install', '--allow-git=all', `git+file://${ROOT}`);
  await expectToWork(ours, join(ours.folder, 'node_modules/.bin/lapsewatch'));
});
