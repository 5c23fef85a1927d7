-- A store of format 3, dumped. It stands for users' files, so once released it is never edited.
BEGIN TRANSACTION;
CREATE TABLE acknowledgements (
    board_id INTEGER NOT NULL, key TEXT NOT NULL, by TEXT NOT NULL, until INTEGER NOT NULL, members TEXT NOT NULL,
    PRIMARY KEY (board_id, key)
  ) WITHOUT ROWID;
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
CREATE TABLE allowances (
    home TEXT NOT NULL, key TEXT NOT NULL, value REAL NOT NULL, at INTEGER NOT NULL, PRIMARY KEY (home, key)
  ) WITHOUT ROWID;
CREATE TABLE audit (
    id INTEGER PRIMARY KEY, board_id INTEGER NOT NULL, card_id TEXT NOT NULL, title TEXT, at INTEGER NOT NULL,
    actor TEXT NOT NULL, name TEXT, note TEXT, result TEXT NOT NULL, detail TEXT, event_id INTEGER,
    cause TEXT, profile TEXT, prior_reason TEXT, prior_error TEXT, prior_run_id INTEGER
  , action TEXT NOT NULL DEFAULT 'unblock', fault TEXT, guardrail TEXT, freed_event_id INTEGER);
INSERT INTO "audit" VALUES(1,1,'t_afb0640d','Stopped by a key',1800000000,'lead',NULL,'New key.','unblocked','ready',15,'credentials','coder','The provider rejected the key.','Error: HTTP 401: Incorrect API key provided: [redacted]
pid 4242 exited on a terminal provider error (exit 78)',3,'unblock',NULL,NULL,NULL);
CREATE TABLE block_sums (
    board_id INTEGER NOT NULL, day INTEGER NOT NULL, basis TEXT NOT NULL, totals TEXT NOT NULL, details TEXT NOT NULL,
    PRIMARY KEY (board_id, day)
  );
CREATE TABLE boards (
    id INTEGER PRIMARY KEY, file TEXT NOT NULL UNIQUE, home TEXT NOT NULL, slug TEXT NOT NULL,
    run_cursor INTEGER NOT NULL DEFAULT 0, run_mark TEXT NOT NULL DEFAULT '',
    event_cursor INTEGER NOT NULL DEFAULT 0, event_mark TEXT NOT NULL DEFAULT ''
  );
INSERT INTO "boards" VALUES(1,'/hermes-home/kanban.db','/hermes-home','default',0,'',0,'');
CREATE TABLE card_events (
    board_id INTEGER NOT NULL, kind TEXT NOT NULL, at INTEGER NOT NULL, card_id TEXT NOT NULL,
    event_id INTEGER NOT NULL, title TEXT NOT NULL,
    PRIMARY KEY (board_id, kind, at, card_id, event_id)
  ) WITHOUT ROWID;
INSERT INTO "card_events" VALUES(1,'block',1799999100,'t_afb0640d',13,'Stopped by a key');
INSERT INTO "card_events" VALUES(1,'unblock',1800000000,'t_afb0640d',15,'Stopped by a key');
CREATE TABLE chat_codes (
    home TEXT NOT NULL, code TEXT NOT NULL, subject TEXT NOT NULL, PRIMARY KEY (home, code), UNIQUE (home, subject)
  );
CREATE TABLE counters (
    board_id INTEGER NOT NULL, name TEXT NOT NULL, value REAL NOT NULL, PRIMARY KEY (board_id, name)
  ) WITHOUT ROWID;
CREATE TABLE day_cuts (
    board_id INTEGER NOT NULL, at INTEGER NOT NULL, totals TEXT NOT NULL, PRIMARY KEY (board_id, at)
  ) WITHOUT ROWID;
CREATE TABLE day_sums (
    board_id INTEGER NOT NULL, day INTEGER NOT NULL, basis TEXT NOT NULL, totals TEXT NOT NULL, details TEXT NOT NULL,
    PRIMARY KEY (board_id, day)
  );
CREATE TABLE gateway_starts (folder TEXT PRIMARY KEY, identity TEXT NOT NULL, settings TEXT NOT NULL) WITHOUT ROWID;
CREATE TABLE intents (
    id INTEGER PRIMARY KEY, board_id INTEGER NOT NULL, scope TEXT NOT NULL, target TEXT NOT NULL,
    wish TEXT NOT NULL, steps TEXT NOT NULL DEFAULT '{}', trouble TEXT
  );
CREATE TABLE lineage (
    board_id INTEGER NOT NULL, card_id TEXT NOT NULL, evidence TEXT NOT NULL, owner_id TEXT NOT NULL,
    PRIMARY KEY (board_id, card_id, evidence)
  ) WITHOUT ROWID;
CREATE TABLE marks (name TEXT PRIMARY KEY, value INTEGER NOT NULL) WITHOUT ROWID;
INSERT INTO "marks" VALUES('ending_rules',1);
CREATE TABLE parked_cards (
    board_id INTEGER NOT NULL, card_id TEXT NOT NULL, event_id INTEGER NOT NULL, run_id INTEGER, freed_event_id INTEGER,
    is_over INTEGER NOT NULL DEFAULT 0, PRIMARY KEY (board_id, card_id, event_id)
  ) WITHOUT ROWID;
CREATE TABLE run_totals (
    run INTEGER NOT NULL, day_since INTEGER NOT NULL, at INTEGER NOT NULL, tokens INTEGER NOT NULL, usd REAL NOT NULL,
    PRIMARY KEY (run, day_since)
  ) WITHOUT ROWID;
CREATE TABLE runs (
    id INTEGER PRIMARY KEY, board_id INTEGER NOT NULL, card_id TEXT NOT NULL, run_id INTEGER NOT NULL,
    started_at INTEGER NOT NULL, ended_at INTEGER, ending TEXT, counted INTEGER, exit_code INTEGER,
    had_worker INTEGER NOT NULL, is_retry INTEGER NOT NULL, profile TEXT, tenant TEXT, title TEXT NOT NULL,
    answered TEXT, wave_id TEXT,
    -- parts is a JSON list of [model, pricing, input, output, cache read, cache write, dollars].
    parts TEXT, tokens INTEGER, subagents INTEGER NOT NULL DEFAULT 0, main_calls INTEGER NOT NULL DEFAULT 0,
    is_settled INTEGER NOT NULL, state_file TEXT, session_id TEXT, link_method TEXT,
    is_ambiguous INTEGER NOT NULL DEFAULT 0, has_uncounted_reasoning INTEGER NOT NULL DEFAULT 0,
    admitted_session TEXT, admitted_file TEXT, reported_session TEXT, changed_files TEXT, outcome TEXT, evidence TEXT, is_fresh_start INTEGER NOT NULL DEFAULT 1, is_repeat INTEGER NOT NULL DEFAULT 0, late_tokens INTEGER NOT NULL DEFAULT 0, active_at INTEGER, result TEXT, open_risk TEXT, quotes_error INTEGER NOT NULL DEFAULT 0, card_time TEXT, ready_at INTEGER, turn_cap INTEGER,
    UNIQUE (board_id, card_id, run_id, started_at)
  );
INSERT INTO "runs" VALUES(1,1,'t_4fbb1993',1,1799995800,1799996400,'wedged',1,NULL,1,0,'coder',NULL,'An ended card',NULL,NULL,'[["model-large","estimated",67500,12500,150000,20000,1]]',250000,0,1,1,'/hermes-home/profiles/coder/state.db','s_1799995805_0','prompt',0,0,NULL,NULL,NULL,NULL,NULL,NULL,1,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(2,1,'t_a6d99fb6',2,1799997600,1799998200,'completed',0,NULL,1,0,'coder',NULL,'An ended card','changed',NULL,'[["model-large","estimated",27000,5000,60000,8000,0.4]]',100000,0,1,1,'/hermes-home/profiles/coder/state.db','s_1799997605_1','prompt',0,0,NULL,NULL,NULL,'["a.ts"]',NULL,NULL,1,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(3,1,'t_afb0640d',3,1799999070,1799999100,'credentials',1,78,1,0,'coder',NULL,'Stopped by a key',NULL,NULL,NULL,NULL,0,0,0,NULL,NULL,NULL,0,0,NULL,NULL,NULL,NULL,NULL,NULL,1,0,0,NULL,NULL,NULL,0,NULL,NULL,NULL);
CREATE TABLE self_checks (
    board_id INTEGER NOT NULL, card_id TEXT NOT NULL, run_id INTEGER NOT NULL, started_at INTEGER NOT NULL,
    result TEXT NOT NULL, at INTEGER NOT NULL, ending TEXT, cause TEXT, seconds INTEGER,
    PRIMARY KEY (board_id, card_id, run_id, started_at, result)
  ) WITHOUT ROWID;
INSERT INTO "self_checks" VALUES(1,'t_4fbb1993',1,1799995800,'inside',1799996400,'wedged','wedged',NULL);
CREATE TABLE session_counts (
    board_id INTEGER NOT NULL, profile TEXT NOT NULL, until INTEGER NOT NULL, sessions INTEGER NOT NULL,
    PRIMARY KEY (board_id, profile)
  ) WITHOUT ROWID;
CREATE TABLE tokens (
    hash TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, created_at INTEGER NOT NULL, revoked_at INTEGER
  ) WITHOUT ROWID;
INSERT INTO "tokens" VALUES('e08776580a868d78862c276a13636ff07ea12d17b6a061389a2cf5f16478c8b4','wall','viewer',1800000000,NULL);
CREATE TABLE wave_cards (
    board_id INTEGER NOT NULL, card_id TEXT NOT NULL, wave_id TEXT NOT NULL, kind TEXT NOT NULL, cards INTEGER NOT NULL,
    PRIMARY KEY (board_id, card_id)
  ) WITHOUT ROWID;
CREATE TABLE write_probe (id INTEGER PRIMARY KEY, filler BLOB);
CREATE INDEX runs_by_end ON runs (board_id, ended_at);
CREATE INDEX runs_unsettled ON runs (board_id, profile, ended_at) WHERE NOT is_settled;
CREATE INDEX runs_by_wave ON runs (board_id, wave_id, had_worker) WHERE wave_id IS NOT NULL;
CREATE INDEX audit_by_time ON audit (board_id, at);
CREATE INDEX audit_by_card ON audit (board_id, card_id);
CREATE INDEX audit_pending ON audit (board_id) WHERE result = 'pending';
CREATE UNIQUE INDEX tokens_by_name ON tokens (name) WHERE revoked_at IS NULL;
CREATE INDEX runs_by_identity ON runs (card_id, run_id, started_at);
CREATE INDEX runs_unlinked ON runs (board_id, profile) WHERE is_settled AND parts IS NULL AND had_worker;
CREATE INDEX runs_with_files ON runs (board_id, ended_at) WHERE changed_files IS NOT NULL;
CREATE INDEX runs_by_session ON runs (session_id) WHERE session_id IS NOT NULL;
CREATE INDEX runs_lingering ON runs (board_id) WHERE active_at IS NOT NULL;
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
CREATE INDEX runs_unclassified ON runs (board_id, ended_at) WHERE ending = 'other';
CREATE INDEX parked_now ON parked_cards (board_id) WHERE NOT is_over;
COMMIT;
PRAGMA user_version = 3;
