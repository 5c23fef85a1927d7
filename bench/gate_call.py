"""Prints how many milliseconds the gate adds to each of many model calls. The argument is an empty folder."""

import json
import sys
import time
from pathlib import Path

from plugin.files import Files, Worker
from plugin.gate import Gate

folder = Path(sys.argv[1])
gate = Gate(Files(folder, Worker("default", "coder", "t_own", 1)), lambda: None)
others = [{"board": "default", "profile": None, "cards": [f"t_{card:08}"], "until": None} for card in range(50)]
times = []
for call in range(5000):
    if call % 10 == 0:
        count = {"countedAtMs": int(time.time() * 1000) + 1, "freeCalls": 50}
        (folder / "gate.json").write_text(json.dumps({"version": 1, "pauses": others, "count": count}))
    began = time.perf_counter()
    gate.around_call(None, lambda request: request)
    times.append((time.perf_counter() - began) * 1000)
print(json.dumps(sorted(times)))
