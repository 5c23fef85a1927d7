"""Lapsewatch's plugin for Hermes. It needs only Python's standard library."""

from typing import Any

from . import gate


def register(ctx: Any) -> None:
    gate.register(ctx)
