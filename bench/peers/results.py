"""The figures of one or more runs, and their JSON file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from cases import Case
from suites import Entry


@dataclass
class Figure:
    rows_a_second: float
    flops_per_row: float
    setting: str
    distance: float | None  # from the reference; None where no equal result is to be expected
    agrees: bool
    run: str  # when the run began


@dataclass
class Results:
    figures: dict[tuple[str, Entry], Figure] = field(default_factory=dict)  # by suite and entry
    about: dict[str, str] = field(default_factory=dict)  # hardware and versions
    peak: float = 0  # f32 operations a second on one core

    def merge(self, file: Path) -> None:
        """What the file holds replaces what is here."""
        stored = json.loads(file.read_text())
        self.about |= stored["about"]
        self.peak = stored["peak"] or self.peak
        for item in stored["figures"]:
            entry = Entry(Case(**item.pop("case")), item.pop("peer"), item.pop("threads"))
            suite = item.pop("suite")
            self.figures[suite, entry] = Figure(**item)

    def write(self, file: Path) -> None:
        figures = [
            {"suite": suite, **asdict(entry), **asdict(figure)}
            for (suite, entry), figure in self.figures.items()
        ]
        stored = {"about": self.about, "peak": self.peak, "figures": figures}
        file.write_text(json.dumps(stored, indent=1) + "\n")
