"""Each cell's figures set against each other."""

from dataclasses import dataclass
from statistics import geometric_mean

from results import Figure, Results
from suites import Cell
from workers import NAMES, READY_MADE


@dataclass(frozen=True)
class Rival:
    name: str
    rate: float
    ratio: float | None  # of vecprop's rate to this one, if vecprop was timed


@dataclass(frozen=True)
class Standing:
    cell: Cell
    ours: Figure | None
    fastest: Rival | None
    ready_made: Rival | None

    @property
    def ratio(self) -> float | None:
        return self.fastest.ratio if self.fastest else None

    @property
    def met(self) -> bool:
        return self.ratio is not None and self.ratio >= self.cell.target


def standing(results: Results, suite: str, cell: Cell) -> Standing:
    ours = results.figures.get((suite, cell.ours))

    def fastest(peers: tuple[str, ...]) -> Rival | None:
        rates = [
            (figure.rows_a_second, entry.peer)
            for entry in cell.rivals
            if entry.peer in peers and (figure := results.figures.get((suite, entry)))
        ]
        if not rates:
            return None
        rate, peer = max(rates)
        return Rival(NAMES[peer], rate, ours.rows_a_second / rate if ours else None)

    return Standing(cell, ours, fastest(tuple(NAMES)), fastest(READY_MADE))


def standings(results: Results, suite: str, cells: list[Cell]) -> list[Standing]:
    """Of the cells in which anything was timed."""
    every = [standing(results, suite, cell) for cell in cells]
    return [one for one in every if one.ours or one.fastest]


def mean_ratio(rivals: list[Rival | None]) -> float | None:
    ratios = [rival.ratio for rival in rivals if rival and rival.ratio]
    return geometric_mean(ratios) if ratios else None
