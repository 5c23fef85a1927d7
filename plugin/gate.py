"""Makes a Kanban worker wait before a model call while it is paused. Any fault of its own lets the call through."""

from __future__ import annotations

import logging
import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, Protocol

from .files import Files, folder_in, worker_in

LOOK_SECONDS = 0.2
BEAT_SECONDS = 60
COUNT_LOOK_SECONDS = 0.02
COUNT_WAIT_SECONDS = 5
# Lapsewatch renews its count every few seconds, so an older one means that it is down.
COUNT_LIFE_SECONDS = 15
# More than Lapsewatch ever lets go uncounted.
ARRIVALS_KEPT = 256

log = logging.getLogger(__name__)


class Clock(Protocol):
    def time(self) -> float: ...
    def monotonic(self) -> float: ...
    def sleep(self, seconds: float, /) -> None: ...


def _quietly(step: Callable[[], object]) -> None:
    try:
        step()
    except Exception:
        log.warning("A step of Lapsewatch's gate failed, and was skipped", exc_info=True)


class Gate:
    """One for a process. Subagents come to it on threads of their own."""

    def __init__(self, files: Files, beat: Callable[[], object], clock: Clock = time) -> None:
        self._files, self._beat, self._clock = files, beat, clock
        self._lock = threading.RLock()
        self._arrivals_ms: deque[int] = deque(maxlen=ARRIVALS_KEPT)
        self._waiting = 0
        self._in_flight = 0
        self._waiting_since: int | None = None
        self._beat_at = -math.inf
        # A `hermes` command that the worker runs loads the plugin too, and must not speak for it.
        self._is_recorded = files.has_record()
        self._record()

    def around_call(self, request: Any, next_call: Callable[[Any], Any], **_: Any) -> Any:
        _quietly(self._wait_for_turn)
        _quietly(lambda: self._change(in_flight=1))
        try:
            return next_call(request)
        finally:
            _quietly(lambda: self._change(in_flight=-1))

    def _wait_for_turn(self) -> None:
        while True:
            if self._is_paused():
                self._wait_out_pause()
            self._wait_for_count()
            if not self._is_paused():
                return

    def _is_paused(self) -> bool:
        return self._clock.time() < self._files.orders().paused_until

    def _wait_out_pause(self) -> None:
        try:
            self._change(waiting=1)
            while self._is_paused():
                self._beat_if_due()
                self._clock.sleep(LOOK_SECONDS)
        finally:
            self._change(waiting=-1)

    def _beat_if_due(self) -> None:
        with self._lock:
            # By the wall clock, as Hermes measures silence: a machine that has slept beats as it wakes.
            now = self._clock.time()
            if abs(now - self._beat_at) < BEAT_SECONDS:
                return
            self._beat_at = now
            self._is_recorded = False
            self._record()
        _quietly(self._beat)

    def _wait_for_count(self) -> None:
        """Hermes has booked a session's last call by the time it comes here again, so a later count includes it."""
        with self._lock:
            arrived_ms = int(self._clock.time() * 1000)
            self._arrivals_ms.append(arrived_ms)
            count = self._files.orders().counted
            if count is None or sum(at >= count.at_ms for at in self._arrivals_ms) <= count.free_calls:
                return
        if not self._awaits_count(arrived_ms):
            return
        self._files.ask_for_count()
        deadline = self._clock.monotonic() + COUNT_WAIT_SECONDS
        while self._awaits_count(arrived_ms) and self._clock.monotonic() < deadline:
            self._clock.sleep(COUNT_LOOK_SECONDS)

    def _awaits_count(self, arrived_ms: int) -> bool:
        count = self._files.orders().counted
        return count is not None and (self._clock.time() - COUNT_LIFE_SECONDS) * 1000 <= count.at_ms <= arrived_ms

    def _change(self, waiting: int = 0, in_flight: int = 0) -> None:
        with self._lock:
            self._waiting += waiting
            self._in_flight += in_flight
            is_still = self._waiting > 0 and self._in_flight == 0
            if is_still != (self._waiting_since is not None):
                self._waiting_since = int(self._clock.time()) if is_still else None
                self._is_recorded = False
            self._record()

    def _record(self) -> None:
        """A write that fails is tried again at the next call."""
        if not self._is_recorded:
            self._is_recorded = self._files.write_record(self._waiting_since, self._clock.time())


def register(ctx: Any) -> None:
    folder, worker = folder_in(os.environ), worker_in(os.environ)
    if worker and folder.is_dir():
        gate = Gate(Files(folder, worker), lambda: ctx.dispatch_tool("kanban_heartbeat", {}))
        ctx.register_middleware("llm_execution", gate.around_call)
    elif os.environ.get("LAPSEWATCH_PROBE"):
        # For `lapsewatch doctor`. The command exists only if Hermes has loaded the plugin and takes its middleware.
        ctx.register_middleware("llm_execution", lambda request, next_call, **_: next_call(request))
        ctx.register_cli_command("lapsewatch-probe", "", lambda _: None, lambda _: print(f"gate: {folder}"))
