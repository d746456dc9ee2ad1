"""The grid as an SVG bar chart: a panel for each shape and thread count."""

from standings import Standing
from tables import millions

BARS = (("vecprop", "#0b6bcb"), ("fastest peer", "#6b7280"), ("fastest ready-made", "#c3c8d0"))
PANEL_WIDTH, LABEL_WIDTH, LONGEST_BAR, BAR_HEIGHT = 470, 80, 260, 13
GROUP_HEIGHT = len(BARS) * BAR_HEIGHT + 9
MARGIN, TOP = 16, 60
FONT = 'font-family="sans-serif" font-size="11"'


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def bar(x: float, y: float, length: float, colour: str) -> str:
    size = f'width="{length:.1f}" height="{BAR_HEIGHT - 2}"'
    return f'<rect x="{x:.0f}" y="{y:.0f}" {size} fill="{colour}"/>'


def group(row: Standing, x: float, y: float) -> list[str]:
    """One cell's bars, to the scale of its longest."""
    assert row.ours and row.fastest and row.ready_made
    rates = (row.ours.rows_a_second, row.fastest.rate, row.ready_made.rate)
    notes = (f"({row.ratio:.2f}×)", row.fastest.name, row.ready_made.name)
    shapes = [text(x, y + 2 * BAR_HEIGHT - 3, row.cell.ours.case.job_name)]
    for i, (rate, note, (_, colour)) in enumerate(zip(rates, notes, BARS, strict=True)):
        length, top = LONGEST_BAR * rate / max(rates), y + i * BAR_HEIGHT
        shapes.append(bar(x + LABEL_WIDTH, top, length, colour))
        shapes.append(text(x + LABEL_WIDTH + length + 5, top + 10, f"{millions(rate)} {note}"))
    return shapes


def chart(rows: list[Standing]) -> str:
    rows = [row for row in rows if row.ours and row.ready_made]
    title = "Million rows a second, f32. Longer is faster; each job has its own scale."
    shapes = [text(MARGIN, 22, title, 'font-size="14"')]
    for i, (name, colour) in enumerate(BARS):
        shapes += [bar(MARGIN + 120 * i, 34, 14, colour), text(MARGIN + 120 * i + 19, 44, name)]
    bottom = TOP
    for threads in (1, 2):
        x, y, sizes = MARGIN + (threads - 1) * PANEL_WIDTH, TOP, ""
        for row in rows:
            if row.cell.ours.threads != threads:
                continue
            if sizes != row.cell.ours.case.sizes:
                sizes = row.cell.ours.case.sizes
                heading = f"{sizes}, {threads} thread{'s' * (threads > 1)}"
                shapes.append(text(x, y + 16, heading, 'font-size="13" font-weight="bold"'))
                y += 26
            shapes += group(row, x, y)
            y += GROUP_HEIGHT
        bottom = max(bottom, y)
    size = f'width="{2 * PANEL_WIDTH + 2 * MARGIN}" height="{bottom + MARGIN}"'
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" {size} {FONT}>',
            f'<rect {size} fill="white"/>',
            *shapes,
            "</svg>\n",
        ]
    )
