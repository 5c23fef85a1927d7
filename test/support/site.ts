import { execFile } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { stringify } from 'yaml';
import { SimHome } from '@/lib/demo/sim-home';
import { BIN, envIn, launch, runCommand } from './launch';

export { unixNow } from '@/lib/monitor/clock';

const QUICK_START = ['--require', join(import.meta.dirname, 'quick-start.cjs')];

/** A temporary folder with a Hermes home in it, and the real command to run against it. */
export class Site {
  folder = realpathSync(mkdtempSync(join(tmpdir(), 'lapsewatch-test-')));
  dataDir = join(this.folder, 'data');
  home = new SimHome(join(this.folder, 'home'), ['coder', 'writer', 'reviewer']);
  flags = ['--home', this.home.root, '--data-dir', this.dataDir];
  board;
  beforeRemoval = [];
  private servers = [];

  constructor({ kanban = {}, hasBoard = true, ...options } = {}) {
    this.home.configure({ max_in_progress: 1000, ...kanban });
    if (hasBoard) this.board = this.home.board('default', options);
  }

  settings(settings) {
    writeFileSync(join(this.folder, 'settings.yaml'), stringify(settings));
    this.flags.push('--config', join(this.folder, 'settings.yaml'));
  }

  run(...args) {
    return runCommand(this.folder, [...args, ...this.flags]);
  }

  /** For a command that talks to a server in this process. */
  runAsync(...args) {
    return promisify(execFile)(process.execPath, [BIN, ...args, ...this.flags], { env: envIn(this.folder) });
  }

  token(name, role) {
    return this.run('token', 'add', name, '--role', role).stdout.trim();
  }

  async serve(args = [], nodeArgs = []) {
    const server = await launch(this.folder, [...this.flags, ...args], [...QUICK_START, ...nodeArgs]);
    this.servers.push(server);
    const get = async (path, headers = {}) => (await fetch(server.url + path, { headers })).json();
    const post = (path, body, headers = {}) =>
      fetch(server.url + path, {
        method: 'POST',
        headers: { 'Content-Type': 'application/json', ...headers },
        body: JSON.stringify(body),
      });
    return { ...server, get, post };
  }

  async remove() {
    await Promise.all(this.servers.map((server) => server.stop('SIGTERM')));
    for (const tidy of this.beforeRemoval) tidy();
    this.home.close();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
