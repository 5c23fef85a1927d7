import type { BoardLocation } from '@/lib/hermes/host/home';
import { log } from '@/lib/log/log';
import { boardsOfHome } from '@/lib/store/boards';
import { unlessStoreFails } from '@/lib/store/faults';
import { Ledger } from '@/lib/store/ledger';
import { omit } from '@/lib/util/collections';
import { BoardWatcher } from './board-watcher';
import { nowOf } from '@/lib/monitor/clock';
import type { World } from '@/lib/monitor/home/world';
import { Publisher } from './publisher';
import { WatcherHandle } from './watcher-handle';

/** The home's live boards, each with its watcher. New ones are opened one at a time, so that hundreds stall nothing. */
export class Roster {
  watchers: BoardWatcher[] = [];
  handles: WatcherHandle[] = [];
  readonly publisher = new Publisher();
  private bySlug = new Map<string, BoardWatcher>();
  private readonly unopened = new Set<BoardWatcher>();

  constructor(private readonly world: World) {}

  /** No history is copied meanwhile, since a new board may have taken the name of one that was renamed. */
  get isOpening(): boolean {
    return this.unopened.size > 0;
  }

  get(slug: string): BoardWatcher | undefined {
    return this.bySlug.get(slug);
  }

  handleOf(watcher: BoardWatcher): WatcherHandle {
    const known = this.handles.find((handle) => handle.watcher === watcher);
    return known ?? new WatcherHandle(watcher, this.world, () => this.publish(watcher));
  }

  publish(watcher: BoardWatcher): void {
    this.publisher.publish(watcher, watcher.rebuild().snapshot);
  }

  isOpen(watcher: BoardWatcher): boolean {
    return !this.unopened.has(watcher);
  }

  /** Returns the boards that are new, or null if none has come or gone. */
  update(locations: BoardLocation[]): BoardWatcher[] | null {
    const removed = new Map(this.watchers.map((watcher) => [watcher.location.file, watcher]));
    const added: BoardWatcher[] = [];
    this.watchers = locations.map((location) => {
      const watcher = removed.get(location.file) ?? new BoardWatcher(location, this.world);
      if (!removed.delete(location.file)) added.push(watcher);
      watcher.location = location;
      return watcher;
    });
    this.handles = this.watchers.map((watcher) => this.handleOf(watcher));
    this.bySlug = new Map(this.watchers.map((watcher) => [watcher.location.slug, watcher]));
    if (added.length + removed.size === 0) return null;

    for (const watcher of removed.values()) {
      watcher.attention.release();
      this.unopened.delete(watcher);
      log.info({ board: watcher.location.slug }, 'A board is gone');
    }
    for (const watcher of added) {
      this.unopened.add(watcher);
      log.info({ board: watcher.location.slug, file: watcher.location.file }, 'Found a board');
    }
    if (removed.size > 0) for (const watcher of this.watchers) if (this.isOpen(watcher)) watcher.followMoves();
    this.retireAbsentBoards();
    return added;
  }

  openNext(): void {
    const [watcher] = this.unopened;
    if (!watcher) return;
    this.unopened.delete(watcher);
    watcher.poll();
    watcher.followMoves();
    this.retireAbsentBoards();
  }

  /** Only once every board is open is it known which have gone, and which have only moved. */
  private retireAbsentBoards(): void {
    const { home, store, ledgerHome, clock } = this.world;
    if (home.pinnedFile || this.isOpening) return;
    const watched = new Set(this.watchers.map(({ location }) => location.file));
    unlessStoreFails(() => {
      for (const board of boardsOfHome(store, ledgerHome))
        if (!watched.has(board.file)) new Ledger(store, omit(board, 'id')).retire(nowOf(clock));
    }, undefined);
  }
}
