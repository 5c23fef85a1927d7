import type { Store } from './store';

export interface QueuedAlert {
  id: number;
  message: string;
  attempts: number;
}

/** What alerting must remember across a restart, for one Hermes home. Changes are made inside `store.write`. */
export class AlertState {
  constructor(
    readonly store: Store,
    private readonly home: string,
  ) {}

  incidents<Incident>(): Map<string, Incident> {
    const rows = this.store.all<{ key: string; incident: string }>(
      'SELECT key, incident FROM alert_incidents WHERE home = ?',
      this.home,
    );
    return new Map(rows.map(({ key, incident }) => [key, JSON.parse(incident) as Incident]));
  }

  saveIncident(key: string, incident: object | null): void {
    if (incident)
      this.store.run('REPLACE INTO alert_incidents VALUES (?, ?, ?)', this.home, key, JSON.stringify(incident));
    else this.store.run('DELETE FROM alert_incidents WHERE home = ? AND key = ?', this.home, key);
  }

  /** When something that happens only once was noted. */
  markedAt(key: string): number | undefined {
    return this.store.get<{ at: number }>('SELECT at FROM alert_marks WHERE home = ? AND key = ?', this.home, key)?.at;
  }

  mark(key: string, at: number): void {
    this.store.run('INSERT OR IGNORE INTO alert_marks VALUES (?, ?, ?)', this.home, key, at);
  }

  /** For something that happens again. */
  moveMark(key: string, at: number): void {
    this.store.run('REPLACE INTO alert_marks VALUES (?, ?, ?)', this.home, key, at);
  }

  unmark(key: string): void {
    this.store.run('DELETE FROM alert_marks WHERE home = ? AND key = ?', this.home, key);
  }

  enqueue(channel: string, message: object, now: number): void {
    const sql = 'INSERT INTO alert_outbox (home, channel, message, due_at) VALUES (?, ?, ?, ?)';
    this.store.run(sql, this.home, channel, JSON.stringify(message), now);
  }

  queued(channel: string, limit: number): QueuedAlert[] {
    return this.store.all(
      'SELECT id, message, attempts FROM alert_outbox WHERE home = ? AND channel = ? ORDER BY id LIMIT ?',
      this.home,
      channel,
      limit,
    );
  }

  /** A send that has failed holds its channel until `dueAt`. */
  lastTry(channel: string): { dueAt: number; lastError: string | null } | undefined {
    const sql = `SELECT due_at AS dueAt, last_error AS lastError FROM alert_outbox
      WHERE home = ? AND channel = ? AND attempts > 0 ORDER BY due_at DESC LIMIT 1`;
    return this.store.get(sql, this.home, channel);
  }

  postpone(id: number, dueAt: number, error: string): void {
    this.store.run(
      'UPDATE alert_outbox SET attempts = attempts + 1, due_at = ?, last_error = ? WHERE id = ?',
      dueAt,
      error,
      id,
    );
  }

  dequeue(id: number): void {
    this.store.run('DELETE FROM alert_outbox WHERE id = ?', id);
  }
}
