"""Times vecprop and its peers side by side, and writes results.json, results.md and chart.svg.

The peers are installed in $VECPROP_PEERS_CACHE (default: ~/.cache/vecprop-peers).
"""

import argparse
import os
import platform
import re
import signal
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import tables
from cases import JOBS
from chart import chart
from measure import Contest, Effort
from results import Results
from standings import standings
from suites import Cell, Entry, suites
from workers import NAMES, PEERS, Workers

ROOT = Path(__file__).resolve().parents[2]
SUITES = ("grid", "beside", "random")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/peers/run", description=__doc__)
    add = parser.add_argument
    add("--driver", type=Path, required=True, help=argparse.SUPPRESS)
    add("--suites", nargs="*", choices=SUITES, default=SUITES, help="none: only write the reports")
    add("--peers", nargs="+", choices=[*NAMES, "others"], default=NAMES, help="whom to time")
    add("--shapes", nargs="+", help="tiny, small, medium, wide, or sizes such as 8-32-32-1")
    add("--jobs", nargs="+", choices=JOBS, default=JOBS)
    add("--threads", nargs="+", type=int, choices=(1, 2), default=(1, 2), help="of the cells")
    add("--seed", type=int, default=1, help="of the random suite")
    add("--rounds", type=int, default=5, help="timed windows of each library in each cell")
    add("--window", type=float, default=0.05, help="seconds")
    add("--reuse", nargs="+", type=Path, default=[], metavar="JSON", help="earlier results to keep")
    add("--out", type=Path, default=ROOT / "build-peers/results", help="folder for the reports")
    add("--docs", action="store_true", help="put the tables and chart in docs/performance.md")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")
    if max(arguments.threads) > len(os.sched_getaffinity(0)):
        parser.error("two threads need two cores: give --threads 1")
    for file in arguments.reuse:
        if not file.is_file():
            parser.error(f"--reuse: there is no file {file}")
    return arguments


def groups_of(cells: list[Cell], arguments: argparse.Namespace) -> list[list[Entry]]:
    """The entries to time. Those of one shape and job form a group, whose members take turns."""
    peers = {*arguments.peers, *(PEERS if "others" in arguments.peers else ())}
    groups: dict[tuple[str, str], dict[Entry, None]] = {}
    for cell in cells:
        case = cell.ours.case
        named = not arguments.shapes or {cell.shape, case.sizes} & set(arguments.shapes)
        if named and case.job in arguments.jobs and cell.ours.threads in arguments.threads:
            entries = [entry for entry in (cell.ours, *cell.rivals) if entry.peer in peers]
            groups.setdefault((cell.shape, case.job_name), {}).update(dict.fromkeys(entries))
    return [list(group) for group in groups.values() if group]


def describe(workers: Workers) -> dict[str, str]:
    fields = dict(re.findall(r"^(.+?)\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE))
    model = [f"{key} {fields[key]}" for key in ("cpu family", "model") if key in fields]
    cores = f"{len(os.sched_getaffinity(0))} cores"
    return {
        "Processor": ", ".join([fields.get("model name", platform.machine()), *model, cores]),
        "Compiler": workers.get("eigen").ask("compiler"),
    } | {NAMES[peer]: worker.ask("version") for (peer, _), worker in workers.started.items()}


def measure(
    work: list[tuple[str, list[Entry]]], arguments: argparse.Namespace, results: Results
) -> None:
    run = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime())
    effort = Effort(arguments.rounds, arguments.window)
    peaks = []
    with closing(Workers(arguments.driver)) as workers:
        for number, (suite, entries) in enumerate(work, 1):
            start, foreign = time.monotonic(), workers.foreign_seconds()
            with tempfile.TemporaryDirectory() as folder:
                figures = Contest(workers, Path(folder), effort, run).measure(entries)
            workers.forget()
            if "vecprop" in arguments.peers:
                peaks.append(workers.get("vecprop").ask("peak"))
                results.peak = max(peaks)
            results.figures |= {(suite, entry): figure for entry, figure in figures.items()}
            results.about |= describe(workers)
            results.write(arguments.out / "results.json")  # an interrupted run keeps its figures
            case, took = entries[0].case, time.monotonic() - start
            progress = f"[{number}/{len(work)}] {suite} {case.sizes} {case.job_name}: {took:.1f} s"
            if (load := (workers.foreign_seconds() - foreign) / took) > 0.1:
                progress += f", DISTURBED: other programs took {load:.0%} of a core"
            print(progress, file=sys.stderr)


def fill_docs(sections: dict[str, str], picture: str) -> None:
    file = ROOT / "docs/performance.md"
    page = file.read_text()
    for name, section in sections.items():
        begin, end = f"<!-- begin {name} -->", f"<!-- end {name} -->"
        page = f"{page[: page.index(begin)]}{begin}\n{section}\n{page[page.index(end) :]}"
    file.write_text(page)
    if "grid" in sections:
        file.with_suffix(".svg").write_text(picture)


def main() -> int:
    arguments = parse_arguments()
    cells = suites(arguments.seed)
    work = [
        (name, group) for name in arguments.suites for group in groups_of(cells[name], arguments)
    ]
    if arguments.suites and not work:
        sys.exit("no cell passes the filters")
    results = Results()
    for file in arguments.reuse:
        results.merge(file)
    if not work and not results.figures:
        return 0
    arguments.out.mkdir(parents=True, exist_ok=True)
    measure(work, arguments, results)

    by_suite = {name: standings(results, name, cells[name]) for name in cells}
    sections, picture = tables.sections(by_suite, results), chart(by_suite["grid"])
    results.write(arguments.out / "results.json")
    report = "\n".join(f"## {name}\n\n{section}\n" for name, section in sections.items())
    (arguments.out / "results.md").write_text(report)
    (arguments.out / "chart.svg").write_text(picture)
    print(*(sections[name] for name in arguments.suites if name in sections), sep="\n\n")

    wrong = [(entry, figure) for (_, entry), figure in results.figures.items() if not figure.agrees]
    for entry, figure in wrong:
        print(f"{entry} lies {figure.distance:.2g} from the reference", file=sys.stderr)
    if arguments.docs and not wrong:
        fill_docs(sections, picture)
    return 1 if wrong else 0


if __name__ == "__main__":
    # Leave through the clean-up, or the suspended workers would stay behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    sys.exit(main())
