"""Calls the real Hermes for the conformance tests, on a clock that they set, with stand-ins for its workers.

Each line of input is {"file", "steps": [[time or null, name, arguments]]}; the answer is one line of results.
A name is one of the helpers below, or else a function of Hermes's kanban_db that takes a connection.
"""

import contextlib
import dataclasses
import json
import logging
import os
import sqlite3
import sys
import time
import types
from typing import Any, Optional

import hermes_state
from hermes_cli import kanban_db as kanban, kanban_swarm
from hermes_cli.kanban import run_slash

# A live worker borrows this pid, so that Lapsewatch finds it alive too. No process can have a dead one's.
LIVE_PID = os.getpid()
FIRST_DEAD_PID = 2**22 + 1

now: Optional[int] = None


def refuse_signal(pid: int, signal: int) -> None:
    raise ProcessLookupError(pid)


logging.disable(logging.WARNING)
os.kill = refuse_signal
kanban._pid_alive = lambda pid: pid == LIVE_PID
kanban.time = types.SimpleNamespace(
    **{**vars(time), "time": lambda: time.time() if now is None else now, "sleep": lambda seconds: None}
)
if sys.argv[1] == "delete":
    # What Hermes falls back to on a file system that cannot do WAL.
    hermes_state.apply_wal_with_fallback = lambda conn, **_: conn.execute("PRAGMA journal_mode=DELETE")
else:
    # This check cries wolf in WAL mode when any reader overlaps a checkpoint, and later releases skip it there.
    # It still runs, since it also drops Hermes's file locks; see docs/hermes.md.
    check_length = kanban._check_file_length_invariant

    def check_length_quietly(conn: sqlite3.Connection) -> None:
        with contextlib.suppress(sqlite3.DatabaseError):
            check_length(conn)

    kanban._check_file_length_invariant = check_length_quietly


def start(conn: sqlite3.Connection, task_id: str, has_pid: bool = True) -> None:
    if kanban.claim_task(conn, task_id) and has_pid:
        kanban._set_worker_pid(conn, task_id, LIVE_PID)


def beat(conn: sqlite3.Connection, task_id: str) -> None:
    kanban.heartbeat_claim(conn, task_id)
    kanban.heartbeat_worker(conn, task_id)


def die(conn: sqlite3.Connection, task_id: str, exit_code: int = 1) -> None:
    card = kanban.get_task(conn, task_id)
    if card.worker_pid:
        pid = FIRST_DEAD_PID + card.current_run_id
        conn.execute("UPDATE tasks SET worker_pid = ? WHERE id = ?", (pid, task_id))
        kanban._record_worker_exit(pid, exit_code << 8)


def fail_to_start(conn: sqlite3.Connection, task_id: str, error: str) -> None:
    kanban.claim_task(conn, task_id)
    kanban._record_spawn_failure(conn, task_id, error, failure_limit=2)


def tick(conn: sqlite3.Connection, **settings: Any) -> kanban.DispatchResult:
    return kanban.dispatch_once(conn, spawn_fn=lambda card, workspace: LIVE_PID, **settings)


def use_model(conn: sqlite3.Connection, file: str, session: str, prompt: str, parent: Optional[str], **usage: Any) -> None:
    state = hermes_state.SessionDB(kanban.Path(file))
    config = {"_delegate_from": parent} if parent else None
    state.create_session(session, "cli", model=usage["model"], model_config=config, parent_session_id=parent)
    state.append_message(session, "user", prompt)
    state.update_token_counts(session, **usage)
    state.close()


def command(conn: sqlite3.Connection, line: str) -> str:
    return run_slash(line.removeprefix("hermes kanban "))


def swarm(conn: sqlite3.Connection, goal: str, titles: list[str]) -> kanban_swarm.SwarmCreated:
    workers = [kanban_swarm.SwarmWorkerSpec("coder", title, "") for title in titles]
    return kanban_swarm.create_swarm(conn, goal=goal, workers=workers, verifier_assignee="reviewer", synthesizer_assignee="writer")


HELPERS = {helper.__name__: helper for helper in (start, beat, die, fail_to_start, tick, use_model, command, swarm)}

for line in sys.stdin:
    request = json.loads(line)
    results = []
    with kanban.connect_closing(kanban.Path(request["file"])) as connection:
        if len(request["steps"]) > 100:
            # Setting a scene need not survive a power cut.
            connection.execute("PRAGMA synchronous=OFF")
        for now, name, arguments in request["steps"]:
            results.append((HELPERS.get(name) or getattr(kanban, name))(connection, **arguments))
    print(json.dumps(results, default=dataclasses.asdict), flush=True)
