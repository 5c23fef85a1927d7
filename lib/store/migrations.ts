/** Each entry moves the database up one format version. A released entry is never edited: add another. */
export const MIGRATIONS = [
  `
  CREATE TABLE boards (
    id INTEGER PRIMARY KEY, file TEXT NOT NULL UNIQUE, home TEXT NOT NULL, slug TEXT NOT NULL,
    run_cursor INTEGER NOT NULL DEFAULT 0, run_mark TEXT NOT NULL DEFAULT '',
    event_cursor INTEGER NOT NULL DEFAULT 0, event_mark TEXT NOT NULL DEFAULT ''
  );

  CREATE TABLE runs (
    id INTEGER PRIMARY KEY, board_id INTEGER NOT NULL, card_id TEXT NOT NULL, run_id INTEGER NOT NULL,
    started_at INTEGER NOT NULL, ended_at INTEGER, ending TEXT, counted INTEGER, exit_code INTEGER,
    had_worker INTEGER NOT NULL, is_retry INTEGER NOT NULL, profile TEXT, tenant TEXT, title TEXT NOT NULL,
    answered TEXT, wave_id TEXT,
    -- parts is a JSON list of [model, pricing, input, output, cache read, cache write, dollars].
    parts TEXT, tokens INTEGER, subagents INTEGER NOT NULL DEFAULT 0, main_calls INTEGER NOT NULL DEFAULT 0,
    is_settled INTEGER NOT NULL, state_file TEXT, session_id TEXT, link_method TEXT,
    is_ambiguous INTEGER NOT NULL DEFAULT 0, has_uncounted_reasoning INTEGER NOT NULL DEFAULT 0,
    admitted_session TEXT, admitted_file TEXT, reported_session TEXT, changed_files TEXT,
    UNIQUE (board_id, card_id, run_id, started_at)
  );
  CREATE INDEX runs_by_end ON runs (board_id, ended_at);
  CREATE INDEX runs_unsettled ON runs (board_id, profile, ended_at) WHERE NOT is_settled;
  CREATE INDEX runs_by_wave ON runs (board_id, wave_id, had_worker) WHERE wave_id IS NOT NULL;
  CREATE UNIQUE INDEX runs_by_session ON runs (session_id, state_file) WHERE session_id IS NOT NULL;

  -- Unblocks, and the blocks that close no run.
  CREATE TABLE card_events (
    board_id INTEGER NOT NULL, kind TEXT NOT NULL, at INTEGER NOT NULL, card_id TEXT NOT NULL,
    event_id INTEGER NOT NULL, title TEXT NOT NULL,
    PRIMARY KEY (board_id, kind, at, card_id, event_id)
  ) WITHOUT ROWID;

  CREATE TABLE wave_cards (
    board_id INTEGER NOT NULL, card_id TEXT NOT NULL, wave_id TEXT NOT NULL, kind TEXT NOT NULL, cards INTEGER NOT NULL,
    PRIMARY KEY (board_id, card_id)
  ) WITHOUT ROWID;

  CREATE TABLE audit (
    id INTEGER PRIMARY KEY, board_id INTEGER NOT NULL, card_id TEXT NOT NULL, title TEXT, at INTEGER NOT NULL,
    actor TEXT NOT NULL, name TEXT, note TEXT, result TEXT NOT NULL, detail TEXT, event_id INTEGER,
    cause TEXT, profile TEXT, prior_reason TEXT, prior_error TEXT, prior_run_id INTEGER
  );
  CREATE INDEX audit_by_time ON audit (board_id, at);
  CREATE INDEX audit_by_card ON audit (board_id, card_id);
  CREATE INDEX audit_pending ON audit (board_id) WHERE result = 'pending';

  CREATE TABLE acknowledgements (
    board_id INTEGER NOT NULL, key TEXT NOT NULL, by TEXT NOT NULL, until INTEGER NOT NULL, members TEXT NOT NULL,
    PRIMARY KEY (board_id, key)
  ) WITHOUT ROWID;

  CREATE TABLE tokens (
    hash TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, created_at INTEGER NOT NULL, revoked_at INTEGER
  ) WITHOUT ROWID;
  CREATE UNIQUE INDEX tokens_by_name ON tokens (name) WHERE revoked_at IS NULL;

  CREATE TABLE alert_incidents (
    home TEXT NOT NULL, key TEXT NOT NULL, incident TEXT NOT NULL, PRIMARY KEY (home, key)
  ) WITHOUT ROWID;
  CREATE TABLE alert_marks (
    home TEXT NOT NULL, key TEXT NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (home, key)
  ) WITHOUT ROWID;
  CREATE TABLE alert_outbox (
    id INTEGER PRIMARY KEY, home TEXT NOT NULL, channel TEXT NOT NULL, message TEXT NOT NULL,
    attempts INTEGER NOT NULL DEFAULT 0, due_at INTEGER NOT NULL, last_error TEXT
  );

  CREATE TABLE write_probe (id INTEGER PRIMARY KEY, filler BLOB);
  `,
  String.raw`
  CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;

  -- A file that is not one of a home's boards, such as a backup, has a history of its own.
  UPDATE boards SET home = file WHERE lower(replace(file, '\', '/')) NOT IN (
    lower(replace(home, '\', '/') || '/kanban.db'), lower(replace(home, '\', '/') || '/kanban/boards/' || slug || '/kanban.db'));

  -- evidence is an EndingEvidence. Reading each board again fills it in, where the board still has the run.
  ALTER TABLE runs ADD COLUMN outcome TEXT;
  ALTER TABLE runs ADD COLUMN evidence TEXT;
  ALTER TABLE runs ADD COLUMN is_fresh_start INTEGER NOT NULL DEFAULT 1;
  ALTER TABLE runs ADD COLUMN is_repeat INTEGER NOT NULL DEFAULT 0;
  UPDATE boards SET run_cursor = 0, run_mark = '', event_cursor = 0, event_mark = '';
  UPDATE runs SET is_settled = 0 WHERE parts IS NULL AND had_worker AND profile IS NOT NULL;
  CREATE INDEX runs_by_identity ON runs (card_id, run_id, started_at);
  CREATE INDEX runs_unlinked ON runs (board_id, profile) WHERE is_settled AND parts IS NULL AND had_worker;
  CREATE INDEX runs_with_files ON runs (board_id, ended_at) WHERE changed_files IS NOT NULL;
  DROP INDEX runs_by_session;
  CREATE INDEX runs_by_session ON runs (session_id) WHERE session_id IS NOT NULL;

  -- How many sessions a profile had begun by the time that its unlinked runs were given up on.
  CREATE TABLE session_counts (
    board_id INTEGER NOT NULL, profile TEXT NOT NULL, until INTEGER NOT NULL, sessions INTEGER NOT NULL,
    PRIMARY KEY (board_id, profile)
  ) WITHOUT ROWID;

  CREATE TABLE lineage (
    board_id INTEGER NOT NULL, card_id TEXT NOT NULL, evidence TEXT NOT NULL, owner_id TEXT NOT NULL,
    PRIMARY KEY (board_id, card_id, evidence)
  ) WITHOUT ROWID;
  INSERT INTO lineage SELECT board_id, card_id, kind, wave_id FROM wave_cards WHERE card_id <> wave_id;

  -- late_tokens were spent after the run's end. Such a run is still measured for as long as it has an active_at.
  ALTER TABLE runs ADD COLUMN late_tokens INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE runs ADD COLUMN active_at INTEGER;
  CREATE INDEX runs_lingering ON runs (board_id) WHERE active_at IS NOT NULL;

  -- The sums of one UTC day, which the triggers below throw away when its runs change. basis names the rules and prices.
  CREATE TABLE day_sums (
    board_id INTEGER NOT NULL, day INTEGER NOT NULL, basis TEXT NOT NULL, totals TEXT NOT NULL, details TEXT NOT NULL,
    PRIMARY KEY (board_id, day)
  );
  -- The same for several days together, from the day named.
  CREATE TABLE block_sums (
    board_id INTEGER NOT NULL, day INTEGER NOT NULL, basis TEXT NOT NULL, totals TEXT NOT NULL, details TEXT NOT NULL,
    PRIMARY KEY (board_id, day)
  );
  -- The day's running total at each quarter of an hour, which is where midnight falls in every other time zone.
  CREATE TABLE day_cuts (
    board_id INTEGER NOT NULL, at INTEGER NOT NULL, totals TEXT NOT NULL, PRIMARY KEY (board_id, at)
  ) WITHOUT ROWID;
  CREATE TRIGGER run_added AFTER INSERT ON runs WHEN EXISTS (SELECT 1 FROM day_sums WHERE board_id = NEW.board_id) BEGIN
    DELETE FROM day_sums WHERE board_id = NEW.board_id AND day IN (
      SELECT ended_at / 86400 FROM runs WHERE board_id = NEW.board_id AND card_id = NEW.card_id
      UNION SELECT ended_at / 86400 FROM runs WHERE board_id = NEW.board_id AND wave_id = NEW.wave_id AND parts IS NULL);
  END;
  CREATE TRIGGER run_changed AFTER UPDATE OF board_id, ended_at, ending, had_worker, parts, is_repeat, wave_id ON runs
  WHEN coalesce(OLD.ended_at, NEW.ended_at) AND EXISTS (SELECT 1 FROM day_sums WHERE board_id = NEW.board_id) BEGIN
    DELETE FROM day_sums WHERE board_id = NEW.board_id AND day IN (
      SELECT OLD.ended_at / 86400 UNION SELECT ended_at / 86400 FROM runs WHERE board_id = NEW.board_id AND card_id = NEW.card_id);
  END;

  -- The highest value that each metric counter has been scraped at.
  CREATE TABLE counters (
    board_id INTEGER NOT NULL, name TEXT NOT NULL, value REAL NOT NULL, PRIMARY KEY (board_id, name)
  ) WITHOUT ROWID;

  -- plan is what is needed to finish an action that a crash interrupted.
  ALTER TABLE audit ADD COLUMN action TEXT NOT NULL DEFAULT 'unblock';
  ALTER TABLE audit ADD COLUMN plan TEXT;
  ALTER TABLE audit ADD COLUMN fault TEXT;

  UPDATE runs SET title = redact(title) WHERE title <> redact(title);
  UPDATE runs SET changed_files = (SELECT json_group_array(redact(value)) FROM json_each(changed_files))
    WHERE changed_files <> redact(changed_files);
  UPDATE card_events SET title = redact(title);
  UPDATE audit SET title = redact(title);
  `,
  `
  -- What became of a run's forecast. Each row is a Finding.
  CREATE TABLE self_checks (
    board_id INTEGER NOT NULL, card_id TEXT NOT NULL, run_id INTEGER NOT NULL, started_at INTEGER NOT NULL,
    result TEXT NOT NULL, at INTEGER NOT NULL, ending TEXT, cause TEXT, seconds INTEGER,
    PRIMARY KEY (board_id, card_id, run_id, started_at, result)
  ) WITHOUT ROWID;
  CREATE INDEX runs_unclassified ON runs (board_id, ended_at) WHERE ending = 'other';

  -- What is wanted and has not yet ended. Its id is that of its audit entry, which outlasts it.
  CREATE TABLE intents (
    id INTEGER PRIMARY KEY, board_id INTEGER NOT NULL, scope TEXT NOT NULL, target TEXT NOT NULL,
    wish TEXT NOT NULL, steps TEXT NOT NULL DEFAULT '{}', trouble TEXT
  );
  INSERT INTO intents SELECT id, board_id, 'card', card_id,
    json_object('runId', plan -> 'runId', 'afterEventId', NULL, 'holdEventId', plan -> 'holdEventId',
      'comment', json(iif(action = 'nudge', 'null', plan -> 'comment')), 'profile', plan -> 'profile', 'model', plan -> 'model',
      'unblocks', json(iif(plan ->> 'blockId' IS NULL, 'false', 'true'))),
    iif(event_id IS NOT NULL AND plan ->> 'runId' IS NULL, json_object('scheduled', json_object('eventId', event_id)), '{}'), NULL
    FROM audit WHERE result = 'pending' AND plan IS NOT NULL;

  -- freed_event_id is the unblock with which an action let its card start again.
  ALTER TABLE audit ADD COLUMN guardrail TEXT;
  ALTER TABLE audit ADD COLUMN freed_event_id INTEGER;
  UPDATE audit SET guardrail = plan ->> 'guardrail' WHERE plan IS NOT NULL;
  UPDATE audit SET freed_event_id = (SELECT min(event_id) FROM card_events e WHERE e.board_id = audit.board_id
      AND e.kind = 'unblock' AND e.at BETWEEN audit.at AND audit.at + 300 AND e.card_id = audit.card_id)
    WHERE result = 'done' AND (action IN ('retry', 'release') OR (action = 'reassign' AND coalesce(detail, '') <> 'It is reassigned.'));
  ALTER TABLE audit DROP COLUMN plan;

  -- The cards that pauses have parked, by the event that parked each. run_id is a run that had to be stopped for it.
  CREATE TABLE parked_cards (
    board_id INTEGER NOT NULL, card_id TEXT NOT NULL, event_id INTEGER NOT NULL, run_id INTEGER, freed_event_id INTEGER,
    is_over INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (board_id, card_id, event_id)
  ) WITHOUT ROWID;
  CREATE INDEX parked_now ON parked_cards (board_id) WHERE NOT is_over;

  -- The limit that a person named on resuming past one or, for a loop, the time from which it is guarded again.
  CREATE TABLE allowances (
    home TEXT NOT NULL, key TEXT NOT NULL, value REAL NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (home, key)
  ) WITHOUT ROWID;

  -- A going run's last total of each day, so that a budget counts only what was spent in its period.
  CREATE TABLE run_totals (
    run INTEGER NOT NULL, day_since INTEGER NOT NULL, at INTEGER NOT NULL, tokens INTEGER NOT NULL, usd REAL NOT NULL,
    PRIMARY KEY (run, day_since)
  ) WITHOUT ROWID;

  -- What each short code in an alert stands for. None is ever removed, so that none is given out twice.
  CREATE TABLE chat_codes (
    home TEXT NOT NULL, code TEXT NOT NULL, subject TEXT NOT NULL, PRIMARY KEY (home, code), UNIQUE (home, subject)
  );

  -- The settings that the latest gateway of each Hermes folder read as it started.
  CREATE TABLE gateway_starts (folder TEXT PRIMARY KEY, identity TEXT NOT NULL, settings TEXT NOT NULL) WITHOUT ROWID;

  -- For the report. card_time is a CardTime. Reading each board again fills them in, where the board still has the run.
  ALTER TABLE runs ADD COLUMN result TEXT;
  ALTER TABLE runs ADD COLUMN open_risk TEXT;
  ALTER TABLE runs ADD COLUMN quotes_error INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE runs ADD COLUMN card_time TEXT;
  ALTER TABLE runs ADD COLUMN ready_at INTEGER;
  ALTER TABLE runs ADD COLUMN turn_cap INTEGER;
  UPDATE boards SET run_cursor = 0, run_mark = '';
  `,
];
