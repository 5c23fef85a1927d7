"""The files in <root home>/lapsewatch/. One that is missing or damaged says nothing. See docs/architecture.md."""

from __future__ import annotations

import contextlib
import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple


def folder_in(env: Mapping[str, str]) -> Path:
    home = Path(env.get("HERMES_HOME") or "~/.hermes").expanduser()
    return (home.parent.parent if home.parent.name == "profiles" else home) / "lapsewatch"


class Worker(NamedTuple):
    board: str
    profile: str
    card: str
    run_id: int | None


def worker_in(env: Mapping[str, str]) -> Worker | None:
    """None outside a Kanban worker."""
    card, run_id = env.get("HERMES_KANBAN_TASK"), env.get("HERMES_KANBAN_RUN_ID", "")
    if not card:
        return None
    board, profile = ((env.get(name) or "default").lower() for name in ("HERMES_KANBAN_BOARD", "HERMES_PROFILE"))
    return Worker(board, profile, card, int(run_id) if run_id.isdecimal() else None)


class Count(NamedTuple):
    at_ms: float
    free_calls: float


class Orders(NamedTuple):
    """What gate.json means for one worker."""

    paused_until: float = 0
    counted: Count | None = None


def _is_number(value: object) -> bool:
    return type(value) in (int, float)


def _end_of(entry: Any, worker: Worker) -> float:
    """When this entry stops holding the worker; 0 if it is another's, or is not whole."""
    try:
        board, profile, cards, until = entry["board"], entry["profile"], entry["cards"], entry["until"]
    except (KeyError, TypeError):
        return 0
    has_card = cards is None or (isinstance(cards, list) and worker.card in cards)
    if not (has_card and board in (None, worker.board) and profile in (None, worker.profile)):
        return 0
    return math.inf if until is None else until if _is_number(until) else 0


def _parse(source: bytes, worker: Worker) -> Orders:
    try:
        content = json.loads(source)
        if content["version"] != 1:
            return Orders()
        paused_until = max((_end_of(entry, worker) for entry in content["pauses"]), default=0)
    except (ValueError, KeyError, TypeError):
        return Orders()
    count = content.get("count")
    parts: list[Any] = [count.get("countedAtMs"), count.get("freeCalls")] if isinstance(count, dict) else [None]
    return Orders(paused_until, Count(*parts) if all(map(_is_number, parts)) else None)


def _read(file: Path) -> bytes:
    try:
        # Opening a pipe would block for ever.
        return file.read_bytes() if file.is_file() else b""
    except OSError:
        return b""


class Files:
    """One worker's view of the folder, which it never makes."""

    def __init__(self, folder: Path, worker: Worker) -> None:
        self._worker = worker
        self._orders = folder / "gate.json"
        self._ask = folder / "ask"
        self._record = folder / "runs" / f"{worker.board}.{worker.card}.json"
        self._parsed = (b"", Orders())

    def orders(self) -> Orders:
        # Its bytes are compared, since two counts can have one size and one time.
        source, parsed = _read(self._orders), self._parsed
        if source != parsed[0]:
            parsed = self._parsed = (source, _parse(source, self._worker))
        return parsed[1]

    def ask_for_count(self) -> None:
        # Lapsewatch also counts unasked, so the wait is still worth making.
        with contextlib.suppress(OSError):
            self._ask.touch()

    def has_record(self) -> bool:
        try:
            return bool(json.loads(_read(self._record))["runId"] == self._worker.run_id)
        except (ValueError, KeyError, TypeError):
            return False

    def write_record(self, waiting_since: int | None, now: float) -> bool:
        draft = self._record.with_name(f"{self._record.name}.{os.getpid()}")
        record = {"runId": self._worker.run_id, "waitingSince": waiting_since, "writtenAt": int(now)}
        try:
            self._record.parent.mkdir(exist_ok=True)
            draft.write_text(json.dumps(record), encoding="utf-8")
            draft.replace(self._record)
        except OSError:
            return False
        return True
