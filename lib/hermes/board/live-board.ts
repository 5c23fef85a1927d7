import { readRunLog, wasLost, type LogFolders } from '@/lib/hermes/host/worker-log';
import { ADMITTING_RELEASE, releaseOf, type Release } from '@/lib/hermes/releases';
import { sumOf } from '@/lib/util/collections';
import { cursorAt, START, verifyCursor, type Cursor } from './history';
import { integer, text } from '@/lib/hermes/cells';
import type { Connection, Fetched } from '@/lib/hermes/connection';
import type { Activity, CardDetails, CardRow, LiveBoard, LiveCard, LogReading, OpenLink } from '@/lib/hermes/facts';
import { EVENT_LOOKBACK, NO_ACTIVITY, readActivity } from './activity';
import { BEATS_KEPT, readBeats, readCardDetails } from './card-details';
import { decodeCard, SELECT_CARDS, statusOf, titleColumn, titleOf } from './card-rows';
import { readRunRecord } from './runs';

const LIVE_STATUSES = `('running', 'blocked', 'ready', 'review', 'todo', 'triage', 'scheduled')`;

const COUNT_ALL = 'SELECT count(*) FROM {tasks}';
const COUNT_UNDONE = `SELECT status, count(*) AS cards FROM {tasks} WHERE status < 'done' GROUP BY status UNION ALL
  SELECT status, count(*) FROM {tasks} WHERE status > 'done' GROUP BY status UNION ALL
  SELECT status, count(*) FROM {tasks} WHERE status IS NULL GROUP BY status`;
const SELECT_LIVE_CARDS = `${SELECT_CARDS} WHERE t.status IN ${LIVE_STATUSES}`;
const SELECT_NEWEST = `SELECT (SELECT max(id) FROM {task_events}) AS event, (SELECT max(id) FROM {task_runs}) AS run,
  (SELECT max(id) FROM {task_comments}) AS comment`;

/** Done cards are most of a board, so they are counted by subtraction instead of one by one. */
function readCounts(board: Connection): Record<string, number> {
  const rows = board.all(COUNT_UNDONE);
  const done = Number(board.value(COUNT_ALL)) - sumOf(rows, (row) => Number(row.cards));
  const counts = new Map<string, number>(done > 0 ? [['done', done]] : []);
  for (const row of rows) {
    const status = statusOf(row.status);
    counts.set(status, (counts.get(status) ?? 0) + Number(row.cards));
  }
  return Object.fromEntries(counts);
}

/** Of a card whose status Hermes does not use, nothing else is read, so such a parent brings its own title. */
const SELECT_OPEN_LINKS = `SELECT json_group_array(json_array(CAST(l.parent_id AS TEXT), CAST(l.child_id AS TEXT),
    CAST(p.status AS TEXT), iif(p.status IN ${LIVE_STATUSES}, NULL, CAST(${titleColumn('p')} AS TEXT))))
  FROM {tasks} c CROSS JOIN {task_links} l ON l.child_id = c.id CROSS JOIN {tasks} p ON p.id = l.parent_id
  WHERE c.status IN ${LIVE_STATUSES} AND p.status NOT IN ('done', 'archived')`;

/** A card, with the cells that it was decoded from. */
interface Entry {
  cells: unknown[];
  card: LiveCard;
}

function decodeLink([parent, child, status, title]: unknown[], cards: Map<string, Entry>): OpenLink {
  const parentId = text(parent) ?? '';
  return {
    parentId,
    parentTitle: cards.get(parentId)?.card.title ?? titleOf(title),
    parentStatus: statusOf(status),
    childId: text(child) ?? '',
  };
}

const LINK_FIELDS = ['parentId', 'parentTitle', 'parentStatus', 'childId'] as const;

const areSameLinks = (a: OpenLink[], b: OpenLink[]): boolean =>
  a.length === b.length && a.every((link, index) => LINK_FIELDS.every((field) => link[field] === b[index]?.[field]));

interface Head {
  counts: Record<string, number>;
  rows: Fetched;
  /** As JSON, which is several times faster to fetch than rows. */
  links: string;
  newest: { event: number; run: number; comment: number };
}

/** The one read transaction: in DELETE mode it delays Hermes's commits, so it only fetches. */
function readHead(board: Connection): Head {
  for (const sql of [COUNT_ALL, COUNT_UNDONE, SELECT_LIVE_CARDS, SELECT_OPEN_LINKS, SELECT_NEWEST]) board.prepare(sql);
  return board.db.transaction((): Head => {
    const { event, run, comment } = board.get(SELECT_NEWEST) ?? {};
    return {
      counts: readCounts(board),
      rows: board.fetch(SELECT_LIVE_CARDS),
      links: String(board.value(SELECT_OPEN_LINKS)),
      newest: { event: integer(event) ?? 0, run: integer(run) ?? 0, comment: integer(comment) ?? 0 },
    };
  })();
}

const keepsDetails = (before: CardRow, after: CardRow): boolean =>
  before.status === after.status && before.run?.id === after.run?.id && before.lastError === after.lastError;

/** Reads the cards that are not finished. History is never scanned: a card is looked into only when it has changed. */
export class LiveBoardReader {
  private cards = new Map<string, Entry>();
  private links: OpenLink[] = [];
  private activity: Activity = NO_ACTIVITY;
  private newest: Head['newest'] | null = null;
  private lastEvent: Cursor = START;
  private wasInterrupted = false;

  constructor(private readonly logFolders: LogFolders) {}

  /** Call when the file may hold a different board. */
  forget(): void {
    this.cards.clear();
    this.activity = NO_ACTIVITY;
    this.newest = null;
  }

  /** If a lock interrupts it, the next call carries on from the cards already read. */
  read(board: Connection, now: number): LiveBoard {
    const release = releaseOf(board);
    const { counts, rows, links, newest } = readHead(board);
    const cardsBefore = this.cards.size;
    const { wasInterrupted } = this;
    this.wasInterrupted = true;
    let hasOnlyBeaten = this.catchUp(board, newest) && rows.lists.length === cardsBefore && !wasInterrupted;

    const entries = rows.lists.map((cells): Entry => {
      const known = this.cards.get(text(cells[0]) ?? '');
      if (known?.cells.every((cell, index) => cell === cells[index])) return known;
      const row = decodeCard(rows.toRow(cells));
      if (known && keepsDetails(known.card, row))
        return { cells, card: Object.assign(row, { details: known.card.details, log: known.card.log }) };
      hasOnlyBeaten = false;
      const details = readCardDetails(board, release, row, now);
      const log = this.readLog(board, release, details, row.status === 'running');
      const entry = { cells, card: Object.assign(row, { details, log }) };
      this.cards.set(row.id, entry);
      return entry;
    });
    this.wasInterrupted = false;
    this.cards = new Map(entries.map((entry) => [entry.card.id, entry]));
    const openLinks = (JSON.parse(links) as unknown[][]).map((cells) => decodeLink(cells, this.cards));
    if (!areSameLinks(openLinks, this.links)) this.links = openLinks;
    return {
      release: this.activity.latest.hasAdmitted ? { ...release, label: ADMITTING_RELEASE } : release,
      counts,
      cards: entries.map(({ card }) => card),
      links: this.links,
      activity: this.activity,
      hasOnlyBeaten,
    };
  }

  private readLog(
    board: Connection,
    release: Release,
    { runs: [run], stop }: CardDetails,
    isRetried: boolean,
  ): LogReading | null {
    const endedInGoalLoop = Boolean(stop?.isByGoalLoop);
    if (!run || !(wasLost(run) || endedInGoalLoop)) return null;
    // A limit stands while Hermes tries it again, and no other cause does.
    if (isRetried && run.ending !== 'rate_limited') return null;
    return readRunLog(this.logFolders, run, { ...readRunRecord(board, release, run.id), endedInGoalLoop, isRetried });
  }

  /** Returns whether all that it found were heartbeats. */
  private catchUp(board: Connection, newest: Head['newest']): boolean {
    const before = this.newest;
    const newEvents = newest.event - (before?.event ?? 0);
    // A backup copied over the board can reuse the ids that we have seen.
    const isSameBoard = verifyCursor(board, 'task_events', this.lastEvent) === this.lastEvent;
    const isContinuous =
      before && isSameBoard && newEvents >= 0 && newEvents <= EVENT_LOOKBACK && newest.run >= before.run;
    const lastEvent = cursorAt(board, 'task_events', newest.event);
    if (!isContinuous) this.forget();

    const { activity, beaten, touched } = readActivity(board, this.activity, newest.event);
    // Hermes adds some runs and comments without an event.
    const quietlyTouched = isContinuous
      ? board.all(
          'SELECT task_id FROM {task_runs} WHERE id > ? UNION ALL SELECT task_id FROM {task_comments} WHERE id > ?',
          before.run,
          before.comment,
        )
      : [];
    for (const id of [...touched, ...quietlyTouched.map((row) => text(row.task_id) ?? '')]) this.cards.delete(id);
    for (const id of new Set(beaten)) this.refreshBeats(board, id);
    this.activity = activity;
    this.newest = newest;
    this.lastEvent = lastEvent;
    return Boolean(isContinuous) && beaten.length > 0 && touched.length + quietlyTouched.length === 0;
  }

  /** Most events are heartbeats, and reading a running card whole would search every event of its run. */
  private refreshBeats(board: Connection, id: string): void {
    const entry = this.cards.get(id);
    if (entry?.card.status !== 'running' || !entry.card.run) return void this.cards.delete(id);
    const details = { ...entry.card.details, ...readBeats(board, entry.card.run.id, BEATS_KEPT) };
    entry.card = { ...entry.card, details };
  }
}
