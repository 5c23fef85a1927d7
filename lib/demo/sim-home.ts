import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { SimBoard, type BoardOptions } from './sim-board';
import type { Cells, Journal, SimFile } from './sim-file';
import { SimState } from './sim-state';

/** A Hermes home in real files, for the demo, the tests and the benchmark. */
export class SimHome {
  private readonly files: SimFile[] = [];
  private readonly states = new Map<string, SimState>();

  constructor(
    readonly root: string,
    profiles: string[],
  ) {
    for (const profile of profiles) {
      mkdirSync(join(root, 'profiles', profile), { recursive: true });
      writeFileSync(join(root, 'profiles', profile, 'config.yaml'), '');
    }
  }

  /** The files of a gateway that last beat at `at`. One that is starting has not beaten yet. */
  gateway(at: number, { pid = process.pid, state = 'running', profile, startedAt, ...more }: Cells = {}): void {
    const folder = this.folderOf(profile);
    const record = { pid, gateway_state: state, updated_at: new Date(at * 1000).toISOString(), ...more };
    const write = (file: string, cells: Cells): void => writeFileSync(join(folder, file), JSON.stringify(cells));
    mkdirSync(join(folder, 'state'), { recursive: true });
    for (const file of ['gateway.pid', 'gateway_state.json']) write(file, record);
    if (state !== 'starting') write('state/gateway.heartbeat', { ...record, start_time: startedAt });
  }

  /** Writes the `kanban` section of Hermes's settings, or of one profile's. */
  configure(kanban: Cells, profile?: string): void {
    writeFileSync(join(this.folderOf(profile), 'config.yaml'), stringify({ kanban }));
  }

  board(slug: string = 'default', { name, ...options }: BoardOptions & { name?: string } = {}): SimBoard {
    const folder = join(this.root, 'kanban', 'boards', slug);
    const isDefault = slug === 'default';
    const logs = join(isDefault ? join(this.root, 'kanban') : folder, 'logs');
    const board = new SimBoard(join(isDefault ? this.root : folder, 'kanban.db'), logs, slug, options);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'board.json'), JSON.stringify({ slug, name }));
    this.files.push(board);
    return board;
  }

  state(profile: string, journal: Journal = 'wal'): SimState {
    const known = this.states.get(profile);
    if (known) return known;
    const state = new SimState(join(this.folderOf(profile), 'state.db'), journal);
    this.states.set(profile, state);
    this.files.push(state);
    return state;
  }

  /** One transaction in every file that is open so far. */
  together(write: () => void): void {
    this.files.reduce<() => void>((inner, { db }) => db.transaction(inner), write)();
  }

  close(): void {
    for (const { db } of this.files) db.close();
  }

  private folderOf(profile: unknown = 'default'): string {
    return profile === 'default' ? this.root : join(this.root, 'profiles', String(profile));
  }
}
