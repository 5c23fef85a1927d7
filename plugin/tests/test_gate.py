"""The gate over real files, on a clock that moves only as the gate sleeps."""

from __future__ import annotations

import json
import os
import tempfile
import threading
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any
from unittest import mock

from .. import register
from ..files import Files, Worker
from ..gate import Gate

START = 1_800_000_000
WORKER = Worker("default", "coder", "t_1", 7)
EVERYONE = {"owner": "a", "board": None, "profile": None, "cards": None, "until": None}


class Clock:
    def __init__(self) -> None:
        self.passed_ms = 0
        self.on_sleep: Callable[[], object] = lambda: None

    def time(self) -> float:
        return START + self.monotonic()

    def monotonic(self) -> float:
        return self.passed_ms / 1000

    def sleep(self, seconds: float, /) -> None:
        self.passed_ms += round(seconds * 1000)
        if self.passed_ms > 3_600_000:
            raise SystemExit("The gate waits for ever.")
        self.on_sleep()


class GateCase(unittest.TestCase):
    def setUp(self) -> None:
        root = tempfile.TemporaryDirectory()
        self.addCleanup(root.cleanup)
        self.root = Path(root.name)
        self.folder = self.root / "lapsewatch"
        self.folder.mkdir()
        self.file = self.folder / "gate.json"
        self.record_file = self.folder / "runs/default.t_1.json"
        self.clock = Clock()
        self.beat = mock.Mock()
        self.gate = Gate(Files(self.folder, WORKER), self.beat, self.clock)

    def order(self, *pauses: dict[str, Any], counted_ago: float | None = None, free_calls: int = 0) -> None:
        at_ms = round((self.clock.time() - (counted_ago or 0)) * 1000)
        count = None if counted_ago is None else {"countedAtMs": at_ms, "freeCalls": free_calls}
        self.file.write_text(json.dumps({"version": 1, "pauses": [EVERYONE | own for own in pauses], "count": count}))

    def call(self) -> float:
        """Returns how long the call was kept waiting, by the test's clock."""
        before = self.clock.passed_ms
        self.assertEqual(self.gate.around_call("asked", lambda request: request + "!", session_id="s"), "asked!")
        return (self.clock.passed_ms - before) / 1000

    def record(self) -> Any:
        return json.loads(self.record_file.read_text())


class Pauses(GateCase):
    def test_waits_only_for_an_entry_that_matches_in_every_field(self) -> None:
        cases: list[tuple[dict[str, Any], int]] = [
            ({}, 2),
            ({"board": "default", "profile": "coder", "cards": ["t_0", "t_1"]}, 2),
            ({"board": "other"}, 0),
            ({"profile": "writer"}, 0),
            ({"cards": ["t_10"]}, 0),
            ({"cards": "t_10"}, 0),
            ({"cards": []}, 0),
            ({"until": START}, 0),
            ({"until": "later"}, 0),
        ]
        for entry, seconds in cases:
            with self.subTest(entry):
                self.order({"until": self.clock.time() + 2} | entry)
                self.assertEqual(self.call(), seconds)

    def test_waits_for_the_last_of_overlapping_pauses_and_beats_once_a_minute(self) -> None:
        self.order({"until": START + 10}, {"until": START + 150})
        records = set()
        self.clock.on_sleep = lambda: records.add(tuple(self.record().values()))
        self.assertEqual((self.call(), self.beat.call_count), (150, 3))
        self.assertEqual(records, {(7, START, START + passed) for passed in (0, 60, 120)})
        self.assertEqual(self.record(), {"runId": 7, "waitingSince": None, "writtenAt": START + 150})

    def test_records_itself_on_loading_and_not_again_at_each_call(self) -> None:
        self.clock.sleep(100)
        self.call()
        self.assertEqual(self.record(), {"runId": 7, "waitingSince": None, "writtenAt": START})

    def test_a_second_process_of_the_run_leaves_its_record_and_the_next_run_replaces_it(self) -> None:
        self.record_file.write_text('{"runId": 7, "waitingSince": 1}')
        Gate(Files(self.folder, WORKER), self.beat, self.clock)
        self.assertEqual(self.record()["waitingSince"], 1)
        Gate(Files(self.folder, WORKER._replace(run_id=8)), self.beat, self.clock)
        self.assertEqual(self.record(), {"runId": 8, "waitingSince": None, "writtenAt": START})

    def test_is_waiting_only_once_no_subagent_has_a_call_in_flight_and_beats_for_all(self) -> None:
        asleep, woken = threading.Semaphore(0), threading.Event()
        subagents = [threading.Thread(target=self.call, daemon=True) for _ in range(3)]

        def sleep_until_woken() -> None:
            asleep.release()
            woken.wait()

        self.clock.on_sleep = sleep_until_woken

        def answer_while_others_come_to_wait(_: object) -> Any:
            self.order({})
            for subagent in subagents:
                subagent.start()
                self.assertTrue(asleep.acquire(timeout=30))
            return self.record()["waitingSince"]

        self.assertIsNone(self.gate.around_call("asked", answer_while_others_come_to_wait))
        self.assertEqual((self.record()["waitingSince"], self.beat.call_count), (START, 1))
        self.order()
        woken.set()
        for subagent in subagents:
            subagent.join()
        self.assertIsNone(self.record()["waitingSince"])


class Counting(GateCase):
    def test_asks_once_it_has_used_its_free_calls_and_waits_five_seconds_at_most(self) -> None:
        self.order(counted_ago=0, free_calls=2)
        self.assertEqual([self.call(), self.call(), (self.folder / "ask").exists()], [0, 0, False])
        self.assertEqual([self.call(), (self.folder / "ask").exists()], [5, True])

    def test_goes_on_as_soon_as_it_is_counted(self) -> None:
        self.order(counted_ago=1)
        self.clock.on_sleep = lambda: self.order(counted_ago=0)
        self.assertEqual(self.call(), 0.02)

    def test_obeys_the_pause_that_its_count_raises_and_is_counted_again_after_it(self) -> None:
        self.order(counted_ago=1)
        self.clock.on_sleep = lambda: self.order({"until": START + 3}, counted_ago=self.clock.monotonic() - 0.02)
        self.assertEqual(self.call(), 8.02)

    def test_does_not_wait_for_a_count_that_is_over_fifteen_seconds_old(self) -> None:
        self.order(counted_ago=15.001)
        self.assertEqual([self.call(), (self.folder / "ask").exists()], [0, False])
        self.order(counted_ago=15)
        self.assertEqual(self.call(), 0.02)


class Faults(GateCase):
    def test_a_damaged_file_holds_nothing(self) -> None:
        shut = json.dumps({"version": 1, "pauses": [EVERYONE]})
        odd = '{"version": 1, "pauses": [{}, null, []], "count": {"countedAtMs": "now"}}'
        for source in ["", "null", "[]", "\0", shut[:-1], shut.replace("1", "2"), odd]:
            with self.subTest(source):
                self.file.write_text(source)
                self.assertEqual(self.call(), 0)

    def test_a_pipe_in_its_place_holds_nothing(self) -> None:
        os.mkfifo(self.file)
        self.assertEqual(self.call(), 0)

    def test_a_fault_of_its_own_lets_the_call_through(self) -> None:
        self.order({})
        self.clock.on_sleep = lambda: 1 / 0
        with self.assertLogs(level="WARNING"):
            self.assertEqual(self.call(), 0.2)
        self.assertIsNone(self.record()["waitingSince"])

    def test_a_pause_holds_though_it_can_neither_beat_nor_record(self) -> None:
        self.record_file.unlink()
        self.record_file.mkdir()
        self.beat.side_effect = RuntimeError
        self.order({"until": START + 2})
        with self.assertLogs(level="WARNING"):
            self.assertEqual(self.call(), 2)

    def test_an_error_from_the_model_passes_unchanged_and_ends_its_call(self) -> None:
        with self.assertRaises(ZeroDivisionError):
            self.gate.around_call("asked", lambda _: 1 / 0)
        self.order({})
        self.clock.on_sleep = lambda: self.order() if self.record()["waitingSince"] else None
        self.assertEqual(self.call(), 0.2)


class Loading(GateCase):
    def registers(self, home: Path, **env: str) -> bool:
        ctx = mock.Mock()
        with mock.patch.dict(os.environ, {"HERMES_HOME": str(home), **env}, clear=True):
            register(ctx)
        return bool(ctx.register_middleware.called)

    def test_acts_only_in_a_worker_whose_root_has_the_folder(self) -> None:
        self.assertTrue(self.registers(self.root, HERMES_KANBAN_TASK="t_1"))
        self.assertTrue(self.registers(self.root / "profiles/coder", HERMES_KANBAN_TASK="t_1"))
        self.assertFalse(self.registers(self.root))
        self.assertFalse(self.registers(self.root / "other", HERMES_KANBAN_TASK="t_1"))
