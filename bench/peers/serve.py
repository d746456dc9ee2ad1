"""`serve.py PEER THREADS` answers the requests of workers.py for one Python library."""

import importlib
import json
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from cases import Case, Problem
from frameworks.task import Settings, Task


@dataclass
class Loaded:
    settings: Settings
    tasks: dict[str, Task] = field(default_factory=dict)  # kept, because some are slow to compile


class Server:
    def __init__(self, peer: str, threads: int) -> None:
        self.library = importlib.import_module(f"frameworks.{peer}_peer")
        self.threads = threads
        self.loaded: dict[Case, Loaded] = {}

    def answer(self, request: dict[str, Any]) -> object:
        if request["ask"] == "version":
            return self.library.VERSION
        if request["ask"] == "forget":
            self.loaded.clear()
            return None
        case = Case(**request["case"])
        if case not in self.loaded:
            problem = Problem.read(case, Path(request["data"]))
            self.loaded[case] = Loaded(self.library.settings(problem, self.threads))
        loaded = self.loaded[case]
        if request["ask"] == "settings":
            return list(loaded.settings)
        setting = request["setting"]
        if setting not in loaded.tasks:
            loaded.tasks[setting] = loaded.settings[setting]()
        task = loaded.tasks[setting]
        if request["ask"] == "rate":
            return task.rate(request["seconds"])
        rows = 0
        while rows < case.rows:
            rows += task.step()
        np.asarray(task.result(), np.float32).tofile(request["file"])
        return None


if __name__ == "__main__":
    server = Server(sys.argv[1], int(sys.argv[2]))
    for line in sys.stdin:
        print(json.dumps(server.answer(json.loads(line))), flush=True)
