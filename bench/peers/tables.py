"""The results as Markdown."""

from collections.abc import Iterable, Sequence

from results import Results
from standings import Rival, Standing, mean_ratio
from workers import NAMES

MISSING = "–"


def table(heads: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [heads, ["---"] * len(heads), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def millions(rate: float | None) -> str:
    if rate is None:
        return MISSING
    return f"{rate / 1e6:.0f}" if rate >= 1e8 else f"{rate / 1e6:#.3g}"


def times(ratio: float | None) -> str:
    return MISSING if ratio is None else f"{ratio:.2f}×"


def rival(one: Rival | None) -> str:
    return f"{one.name} {millions(one.rate)}" if one else MISSING


CONTEST_HEADS = ("Job", "Threads", "vecprop", "Fastest rival", "Ratio", "Target")


def contest(row: Standing) -> list[object]:
    ratio = times(row.ratio)
    if row.ratio is not None and not row.met:
        ratio = (f"{row.ratio:.3f}×" if ratio == times(row.cell.target) else ratio) + " **missed**"
    return [
        row.cell.ours.case.job_name,
        row.cell.ours.threads,
        millions(row.ours.rows_a_second if row.ours else None),
        rival(row.fastest),
        ratio,
        f"{row.cell.target:.3g}×",
    ]


def share_of_peak(row: Standing, peak: float) -> str:
    if not row.ours:
        return MISSING
    flops = row.ours.rows_a_second * row.ours.flops_per_row
    return f"{100 * flops / (peak * row.cell.ours.threads):.0f} %"


def tally(rows: list[Standing]) -> str:
    timed = [row for row in rows if row.ratio]
    return f"{sum(row.met for row in timed)} of {len(timed)} cells meet their target."


def means(rows: list[Standing]) -> str:
    lowest = min((row.ratio for row in rows if row.ratio), default=None)
    return (
        f"Geometric mean: **{times(mean_ratio([row.fastest for row in rows]))}** the fastest peer "
        f"and **{times(mean_ratio([row.ready_made for row in rows]))}** the fastest ready-made "
        f"library. The lowest ratio is {times(lowest)}. {tally(rows)}"
    )


def grid(rows: list[Standing], results: Results) -> str:
    heads = ("Shape", *CONTEST_HEADS, "Fastest ready-made", "Ratio", "Share of peak")
    body = [
        [
            row.cell.shape,
            *contest(row),
            rival(row.ready_made),
            times(row.ready_made.ratio if row.ready_made else None),
            share_of_peak(row, results.peak),
        ]
        for row in rows
    ]
    return f"{means(rows)}\n\n{table(heads, body)}"


def libraries(rows: list[Standing], results: Results) -> str:
    def best(row: Standing, peer: str) -> str:
        entries = [entry for entry in (row.cell.ours, *row.cell.rivals) if entry.peer == peer]
        figures = [results.figures.get(("grid", entry)) for entry in entries]
        return millions(max((f.rows_a_second for f in figures if f), default=None))

    body = [
        [row.cell.shape, *contest(row)[:2], *(best(row, peer) for peer in NAMES)] for row in rows
    ]
    return table(("Shape", *CONTEST_HEADS[:2], *NAMES.values()), body)


def beside(rows: list[Standing], _results: Results) -> str:
    topics = dict.fromkeys(row.cell.topic for row in rows)
    body = [
        [topic, row.cell.shape, *contest(row)]
        for topic in topics
        for row in rows
        if row.cell.topic == topic
    ]
    return f"{tally(rows)}\n\n{table(('Comparison', 'Shape', *CONTEST_HEADS), body)}"


def random(rows: list[Standing], results: Results) -> str:
    def line(row: Standing) -> list[object]:
        case = row.cell.ours.case
        functions = [case.activation] * (len(case.widths) > 2) + ["softmax"] * case.softmax
        start = [case.sizes, ", ".join(functions) or "linear", f"{case.rows:,}"]
        return [*start, *contest(row), share_of_peak(row, results.peak)]

    heads = ("Shape", "Activation", "Rows", *CONTEST_HEADS, "Share of peak")
    return f"{means(rows)}\n\n{table(heads, map(line, rows))}"


def about(results: Results) -> str:
    figures = results.figures.values()
    checked = [figure for figure in figures if figure.distance is not None]
    facts = {
        "Measured": ", ".join(sorted({figure.run for figure in figures})),
        "Results that agree with the reference": (
            f"{sum(figure.agrees for figure in checked)} of {len(checked)} checked"
        ),
        "Peak of one core, f32": f"{results.peak / 1e9:.0f} GFLOP/s" if results.peak else MISSING,
    }
    return table(("Item", "Value"), (facts | results.about).items())


def sections(by_suite: dict[str, list[Standing]], results: Results) -> dict[str, str]:
    """By the name of the marked place in docs/performance.md that each fills."""
    makers = (("grid", grid), ("grid", libraries), ("beside", beside), ("random", random))
    made = {make.__name__: make(by_suite[name], results) for name, make in makers if by_suite[name]}
    return made | {"about": about(results)}
