"""The chat command over real files, with the test in Lapsewatch's place."""

from __future__ import annotations

import asyncio
import json
import os
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

from .. import chat


def event(user: str | None, words: str, command: str | None = "lapsewatch") -> SimpleNamespace:
    source = SimpleNamespace(platform=SimpleNamespace(value="irc"), user_id=user, chat_id="#ops")
    return SimpleNamespace(source=source, get_command=lambda: command, get_command_args=lambda: words)


class ChatTest(unittest.IsolatedAsyncioTestCase):
    def setUp(self) -> None:
        root = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder = root / "lapsewatch/chat"
        self.folder.parent.mkdir()
        self.enterContext(mock.patch.dict(os.environ, {"HERMES_HOME": str(root)}))
        self.enterContext(mock.patch.object(chat, "LOOK_SECONDS", 0))

    async def take(self) -> Path:
        while not (found := list(self.folder.glob("*.request"))):
            await asyncio.sleep(0)
        return found[0].rename(found[0].with_suffix(".taken"))

    async def echo(self) -> None:
        taken = await self.take()
        taken.rename(taken.with_suffix(".reply"))

    async def request_for(self, words: str) -> Any:
        server = asyncio.create_task(self.echo())
        request = json.loads(await chat.answer(words))
        await server
        return request

    async def test_carries_the_sender_and_the_words_privately_and_leaves_nothing(self) -> None:
        chat.note_event(event=event("ana", "resume k7"))
        request = await self.request_for("resume k7")
        self.assertEqual(request["sender"], {"platform": "irc", "id": "ana", "chat": "#ops"})
        self.assertEqual(request["words"], "resume k7")
        self.assertEqual(self.folder.stat().st_mode & 0o777, 0o700)
        self.assertEqual(list(self.folder.iterdir()), [])

    async def test_names_no_sender_unless_the_event_is_this_command(self) -> None:
        for other in (None, event(None, "pause"), event("ana", "resume k7"), event("ana", "pause", command=None)):
            chat.note_event(event=other)
            self.assertIsNone((await self.request_for("pause"))["sender"])

    async def test_uses_an_event_once(self) -> None:
        chat.note_event(event=event("ana", "pause"))
        await self.request_for("pause")
        self.assertIsNone((await self.request_for("pause"))["sender"])

    async def test_withdraws_a_request_that_nobody_takes(self) -> None:
        with mock.patch.object(chat, "TAKE_SECONDS", 0):
            self.assertEqual(await chat.answer("pause"), chat.UNHEARD)
        self.assertEqual(list(self.folder.iterdir()), [])

    async def test_withdraws_a_request_when_it_is_cancelled(self) -> None:
        asking = asyncio.create_task(chat.answer("pause"))
        await asyncio.sleep(0)
        self.assertEqual(len(list(self.folder.glob("*.request"))), 1)
        asking.cancel()
        await asyncio.wait([asking])
        self.assertEqual(list(self.folder.iterdir()), [])

    async def test_never_calls_a_taken_request_unheard(self) -> None:
        async def taken_with_no_reply(*_: object) -> None:
            for request in self.folder.glob("*.request"):
                request.rename(request.with_suffix(".taken"))

        with mock.patch.object(chat, "_read_within", taken_with_no_reply):
            self.assertEqual(await chat.answer("pause"), chat.UNANSWERED)

    async def test_answers_plainly_when_its_folder_is_missing_or_unusable(self) -> None:
        self.folder.touch()
        with self.assertLogs(chat.log):
            self.assertEqual(await chat.answer(""), chat.BROKEN)
        self.folder.unlink()
        self.folder.parent.rmdir()
        self.assertEqual(await chat.answer(""), chat.UNHEARD)
