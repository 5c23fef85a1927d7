import { Control } from '@/lib/control/control';
import { simulatedHands } from '@/lib/demo/hands';
import { resolveHome } from '@/lib/hermes/host/home';
import { Monitor } from '@/lib/monitor/monitor';
import { DEFAULT_POLICY } from '@/lib/settings/policy';
import { Service } from '@/lib/service/service';
import { Store } from '@/lib/store/store';
import { onTestFinished } from 'vitest';
import { Site } from './site';

/** 2027-01-15 08:00 UTC. */
export const NOW = 1_800_000_000;
export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86400;
export const OPERATOR = { role: 'operator', actor: 'lead', hasToken: true };
export const VIEWER = { role: 'viewer', actor: 'wall', hasToken: true };

export function site(options = {}) {
  const made = new Site(options);
  onTestFinished(() => made.remove());
  return made;
}

/** The monitor and the service in this process, over real files, on a clock that the test moves. */
class World extends Site {
  now = NOW;
  elapsedMs = 0;
  clock = { nowMs: () => this.now * 1000, elapsedMs: () => this.elapsedMs, isFrozen: false };
  /** Replace it to change the settings under a running monitor. */
  policy;
  outsideProblems = () => [];
  private opened;

  constructor(private options) {
    super(options);
    this.policy = { ...DEFAULT_POLICY, timeZone: 'UTC', ...options.policy };
  }

  get monitor() {
    return this.open().monitor;
  }

  get control() {
    return this.open().control;
  }

  get service() {
    return this.open().service;
  }

  /** Moves time on, and runs one turn of the monitor's loop. */
  pass(seconds) {
    this.now += seconds;
    this.elapsedMs += seconds * 1000;
    this.monitor.turn();
    return this;
  }

  /** The snapshot once every timer has fired and the background work is done, with the time of day standing still. */
  look(slug = 'default') {
    for (let turn = 0; turn < 2; turn += 1) {
      this.elapsedMs += 11_000;
      this.monitor.turn();
      this.monitor.work(Infinity);
    }
    this.monitor.board(slug).refresh();
    return this.glance(slug);
  }

  /** The snapshot as a page would have it right now. */
  glance(slug = 'default') {
    return this.monitor.board(slug).state.snapshot;
  }

  async unblock(cards, note = undefined) {
    const named = cards.map((card) => (typeof card === 'string' ? { id: card } : card));
    return (await this.service.unblock('default', { cards: named, note }, OPERATOR)).results;
  }

  shutDown() {
    this.opened?.monitor.stop();
    this.opened?.monitor.store.close();
    this.opened = undefined;
    this.outsideProblems = () => [];
  }

  private open() {
    if (this.opened) return this.opened;
    const monitor = new Monitor(
      resolveHome({ home: this.home.root }, {}),
      new Store(this.dataDir),
      this.clock,
      this,
      this.options.env ?? {},
      () => this.outsideProblems(),
    );
    this.opened = { monitor };
    const control = new Control(monitor, this.options.hands?.(this) ?? simulatedHands([this.board], () => this.now));
    return (this.opened = { monitor, control, service: new Service(monitor, { build: 'test' }, control.reconciler) });
  }
}

export function world(options = {}) {
  const made = new World(options);
  onTestFinished(() => {
    made.shutDown();
    return made.remove();
  });
  return made;
}

export const codesOf = (snapshot) => snapshot.problems.map(({ code }) => code);

/** Every row of a board, to show what a write changed. */
export function dump(board) {
  const tables = ['tasks', 'task_runs', 'task_events', 'task_comments', 'task_links'];
  return Object.fromEntries(tables.map((table) => [table, board.all(`SELECT * FROM ${table}`)]));
}
