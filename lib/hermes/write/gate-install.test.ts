import { gateInstalls, hasGate } from '@/lib/hermes/host/gate-installs';
import { changeGate } from '@/lib/service/commands/gate';
import { pausing } from '@/test/support/pausing';
import { OPERATOR, world } from '@/test/support/world';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { installGate, uninstallGate } from './gate-install';

function homeWith(config) {
  const root = fs.mkdtempSync(join(tmpdir(), 'gate-'));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  fs.mkdirSync(join(root, 'profiles/coder'), { recursive: true });
  const file = join(root, 'profiles/coder/config.yaml');
  if (config !== null) fs.writeFileSync(file, config, { mode: 0o600 });
  const home = { root, kanbanRoot: root, pinnedFile: null };
  const contentOf = (path) => fs.statSync(path).isFile() && [fs.readFileSync(path, 'hex'), fs.statSync(path).mode];
  return {
    ...{ root, home, file },
    text: () => fs.readFileSync(file, 'utf8'),
    states: () => gateInstalls(home).map(({ state }) => state),
    tree: () =>
      Object.fromEntries(fs.readdirSync(root, { recursive: true }).map((name) => [name, contentOf(join(root, name))])),
  };
}

const CONFIGS = [
  null,
  '',
  '# only a comment',
  '---\n',
  'model: é # mine\nlast: no newline',
  'prompt: |\n  ends with no newline',
  'a: 1\n...\n',
  '\uFEFFplugins:\r\n  enabled:\r\n  - other # mine\r\nb: 1\r\n',
  '\uFEFFa: 1\r\n',
  'plugins:\nb: 1\n',
  'plugins: # mine\n  # enabled: [old]\nb: 1\n',
  'plugins: null\n',
  'plugins: {}\n',
  'plugins: {enabled: }\n',
  'plugins:\n  enabled:\n  disabled: [x]\n',
  'plugins:\n  enabled: ~ # mine\n',
  'plugins:\n  enabled: []\n',
  'plugins:\n  enabled: [\n    other, # mine\n  ]\n',
  'plugins:\n    entries:\n        other: {a: 1}\n# mine\nb: 1\n',
  'plugins:\n  disabled:\n    - lapsewatch # mine\n    - x\n',
  'plugins:\n  disabled:\n  - lapsewatch\n  enabled:\n  - other',
  'plugins: {enabled: [lapsewatch], disabled: [x, "lapsewatch", lapsewatch]}\n',
  'plugins:\n  enabled: [lapsewatch]\n',
  'plugins: {enabled: [first]}\nplugins: {enabled: [other]}\n',
  '{"model": "json"}',
  Buffer.from('a: caf\xe9\n', 'latin1'),
];

it.each(CONFIGS)('installs into %j, and leaves every byte as it was on uninstalling', (config) => {
  const { home, text, states, tree } = homeWith(config);
  const before = tree();
  expect(states()).toEqual(['missing', 'missing']);
  expect(installGate(home).map(({ trouble }) => trouble)).toEqual([null, null]);
  expect(states()).toEqual(['current', 'current']);
  const { enabled, disabled } = parse(text(), { uniqueKeys: false }).plugins;
  expect(enabled.toSorted()).toEqual(
    String(config).includes('other:') || !String(config).includes('other') ? ['lapsewatch'] : ['lapsewatch', 'other'],
  );
  expect(disabled ?? []).not.toContain('lapsewatch');
  expect(text().includes('# mine')).toBe(String(config).includes('# mine'));
  if (String(config).includes('\r')) expect(text()).not.toMatch(/[^\r]\n/);

  const installed = tree();
  expect([installGate(home).map(({ isChanged }) => isChanged), tree()]).toEqual([[false, false], installed]);
  uninstallGate(home);
  expect(tree()).toEqual(before);
});

it.each(['a: [', 'just text', 'plugins: [x]', 'plugins: {enabled: x}', 'plugins: {enabled: &l [x]}\nother: *l'])(
  'leaves %j alone, says so, and does the other profiles',
  (config) => {
    const { home, text, states } = homeWith(config);
    expect(installGate(home)[1].trouble).toContain('by hand');
    expect([text(), states()]).toEqual([config, ['current', 'missing']]);
  },
);

it.each([
  [(text) => `# new\n${text}b: 2\n`, '# new\na: 1\nb: 2\n'],
  [(text) => `${text}    - other\n`, 'a: 1\nplugins:\n  enabled:\n    - other\n'],
  [() => 'plugins: {enabled: [other, lapsewatch]}', 'plugins: {enabled: [other]}'],
])('keeps what was edited after the install', (edit, left) => {
  const { home, file, text } = homeWith('a: 1\n');
  installGate(home);
  fs.writeFileSync(file, edit(text()));
  uninstallGate(home);
  expect(text()).toBe(left);
});

it('keeps a config.yaml that is a link', () => {
  const { root, home, file, tree } = homeWith(null);
  fs.writeFileSync(join(root, 'config.yaml'), 'a: 1\n');
  fs.symlinkSync('../../config.yaml', file);
  const before = tree();
  installGate(home);
  expect([fs.lstatSync(file).isSymbolicLink(), hasGate(home, 'coder')]).toEqual([true, true]);
  uninstallGate(home);
  expect(tree()).toEqual(before);
});

it('notices an outdated copy, a new profile and a plugin that was switched off, and mends them', () => {
  const { root, home, file, states } = homeWith('');
  installGate(home);
  expect(states()).toEqual(['current', 'current']);
  fs.appendFileSync(join(root, 'plugins/lapsewatch/gate.py'), '# older');
  fs.appendFileSync(file, '  disabled: [lapsewatch]\n');
  fs.mkdirSync(join(root, 'profiles/later'));
  expect(states()).toEqual(['outdated', 'missing', 'missing']);
  installGate(home);
  expect(states()).toEqual(['current', 'current', 'current']);
});

it('is audited, and is not removed from under a pause', async () => {
  const { w, pause, resume } = pausing();
  changeGate(w.monitor, 'install', OPERATOR);
  const id = await pause({ scope: 'home' });
  expect(() => changeGate(w.monitor, 'uninstall', OPERATOR)).toThrow('Resume it first');
  expect(hasGate(w.monitor.home, 'coder')).toBe(true);
  await resume(id);
  changeGate(w.monitor, 'uninstall', OPERATOR);
  expect(hasGate(w.monitor.home, 'coder')).toBe(false);
  expect(w.monitor.store.all("SELECT action, result FROM audit WHERE action LIKE '%gate' ORDER BY id")).toEqual([
    { action: 'install_gate', result: 'done' },
    { action: 'uninstall_gate', result: 'done' },
  ]);
});

it('is a problem on the page only once it is installed somewhere, and not everywhere', () => {
  const w = world();
  const { home } = w.monitor;
  expect(w.look().problems).toEqual([]);
  installGate(home);
  expect(w.look().problems).toEqual([]);
  fs.appendFileSync(join(home.root, 'profiles/coder/plugins/lapsewatch/gate.py'), '# older');
  expect(w.look().problems).toMatchObject([{ code: 'gate_outdated', message: expect.stringContaining('in coder') }]);
  fs.mkdirSync(join(home.root, 'profiles/later'));
  expect(w.look().problems).toMatchObject([{ code: 'gate_missing', message: expect.stringContaining('of later') }]);
});

it('is refused when read-only', () => {
  const { monitor } = world({ policy: { isReadOnly: true } });
  expect(() => changeGate(monitor, 'install', OPERATOR)).toThrow('read-only');
  expect(fs.existsSync(join(monitor.home.root, 'lapsewatch'))).toBe(false);
});
