"""Carries /lapsewatch to the running Lapsewatch and its answer back. It decides nothing. See docs/architecture.md."""

from __future__ import annotations

import asyncio
import contextlib
import json
import logging
import os
import time
import uuid
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from .files import folder_in

COMMAND = "lapsewatch"
LOOK_SECONDS = 0.1
TAKE_SECONDS = 8.0
# Lapsewatch answers a slow action as pending well before this.
ANSWER_SECONDS = 45.0

UNHEARD = "Lapsewatch is not running, or is not watching this Hermes home. Nothing was done."
UNANSWERED = "Lapsewatch took the message but has not answered, so it may have acted. Send /lapsewatch to see."
BROKEN = "Lapsewatch's plugin could not pass messages on. Hermes's log says why."

log = logging.getLogger(__name__)

# Hermes gives a command only its words, and on 0.19 only this hook is told who sent them.
_event: ContextVar[Any] = ContextVar("lapsewatch_event", default=None)


def note_event(event: Any = None, **_: Any) -> None:
    _event.set(event)


def _sender_of(words: str) -> dict[str, str] | None:
    """A task inherits its parent's context, so the event counts only once, and only if it is this very command."""
    event = _event.get()
    _event.set(None)
    try:
        source = event.source
        if event.get_command() != COMMAND or event.get_command_args().strip() != words.strip() or not source.user_id:
            return None
        return {"platform": str(source.platform.value), "id": str(source.user_id), "chat": str(source.chat_id)}
    except AttributeError:
        return None


def _withdraw(request: Path) -> bool:
    """Lapsewatch takes a request by renaming it, so exactly one of the two succeeds."""
    try:
        request.unlink()
    except FileNotFoundError:
        return False
    return True


async def _read_within(seconds: float, reply: Path) -> str | None:
    deadline = time.monotonic() + seconds
    while not reply.exists():
        if time.monotonic() >= deadline:
            return None
        await asyncio.sleep(LOOK_SECONDS)
    return reply.read_text(encoding="utf-8")


async def _exchange(folder: Path, sender: dict[str, str] | None, words: str) -> str:
    if not folder.parent.is_dir():
        return UNHEARD
    folder.mkdir(mode=0o700, exist_ok=True)
    name = uuid.uuid4().hex
    draft, request, reply = (folder / f"{name}.{ending}" for ending in ("draft", "request", "reply"))
    content = {"version": 1, "sender": sender, "words": words, "expiresAtMs": int((time.time() + TAKE_SECONDS) * 1000)}
    try:
        draft.touch(mode=0o600)
        draft.write_text(json.dumps(content), encoding="utf-8")
        draft.replace(request)
        answer = await _read_within(TAKE_SECONDS, reply)
        if answer is None and _withdraw(request):
            return UNHEARD
        return answer or await _read_within(ANSWER_SECONDS, reply) or UNANSWERED
    finally:
        for file in (draft, request, reply):
            with contextlib.suppress(OSError):
                file.unlink()


async def answer(words: str) -> str:
    """It never raises: Hermes would go on to treat the message as something else."""
    try:
        return await _exchange(folder_in(os.environ) / "chat", _sender_of(words), words)
    except Exception:
        log.warning("Lapsewatch's chat command failed", exc_info=True)
        return BROKEN


def register(ctx: Any) -> None:
    ctx.register_hook("pre_gateway_dispatch", note_event)
    ctx.register_command(COMMAND, answer, description="See what needs you, or answer an alert", args_hint="[words]")
