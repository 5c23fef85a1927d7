"""Lapsewatch's plugin for Hermes. It needs only Python's standard library."""

from typing import Any

from . import chat, gate


def register(ctx: Any) -> None:
    gate.register(ctx)
    chat.register(ctx)
