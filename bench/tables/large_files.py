"""Converts, trains on and evaluates many millions of rows with 8 columns of inputs.

Needs NumPy and, for each million rows of the largest size, 300 MB in FOLDER and 200 MB of memory.
The files are used again if they are there. Each is one block of a million rows many times over,
so all must give that block's metrics.
"""

import argparse
import json
import math
from pathlib import Path

import numpy as np
from watch import Watched, watch

BLOCK_ROWS = 1_000_000
TRAINING = ("--hidden", "32,32", "--trainer", "adam", "--batch", "256", "--epochs", "1", "--json")
FORMS = ("converted", "loaded", "npy", "mixed")


def numbers() -> np.ndarray:
    # Multiples of 1/16 are the same in text, f32 and f64.
    inputs = np.random.default_rng(0).integers(-64, 64, size=(BLOCK_ROWS, 8)) / 16
    target = np.round(16 * (np.sin(inputs[:, 0]) * inputs[:, 1] + inputs[:, 2:].sum(1))) / 16
    return np.column_stack([inputs, target])


def line_of(row: list[float], mixed: bool) -> str:
    """In a mixed line, the first number may be missing and the last two inputs are categories."""
    cells = [f"{value:.4f}" for value in row]
    if mixed:
        cells[0] = "" if row[0] > 3.5 else cells[0]
        cells[6] = f"shop {math.floor(5 * row[6]) % 40}"
        cells[7] = f"kind {math.floor(row[7]) % 8}"
    return ",".join(cells) + "\n"


class Bench:
    """The files of one block, which is of numbers alone or `mixed`."""

    def __init__(self, program: Path, folder: Path, mixed: bool) -> None:
        self.program = program
        self.stem = folder / ("mixed" if mixed else "numbers")
        self.model = self.stem.with_suffix(".model")
        self.block = self.stem.with_suffix(".csv")
        if not self.model.exists():
            self.block.write_text("".join(line_of(row, mixed) for row in numbers().tolist()))
            watch(program, "train", self.block, *TRAINING, "--quiet", "-o", self.model)

    def evaluate(self, path: Path, millions: int) -> Watched:
        """Fails unless the file was read right."""
        run = watch(self.program, "eval", self.model, path, "--json", "--quiet")
        found = json.loads(run.output)
        right = json.loads(
            watch(self.program, "eval", self.model, self.block, "--json", "--quiet").output
        )
        assert found["rows"] == millions * BLOCK_ROWS, found
        assert math.isclose(found["rmse"], right["rmse"], rel_tol=1e-9), (found, right)
        assert found["max_error"] == right["max_error"], (found, right)
        return run

    def table(self, millions: int) -> Path:
        """Making it times the commands that stream text."""
        path = self.stem.with_suffix(f".{millions}.table")
        if path.exists():
            return path
        text = path.with_suffix(".csv")
        with text.open("wb") as file:
            file.writelines([self.block.read_bytes()] * millions)
        runs = {
            "eval": self.evaluate(text, millions),
            "predict": watch(self.program, "predict", self.model, text, "-qo", "/dev/null"),
            "convert": watch(self.program, "convert", text, "-o", path),
        }
        for name, run in runs.items():
            size = f"{text.stat().st_size / 1e9:.2f} GB"
            print(f"{name}, {size} of text: {run.seconds:.2f} s, {run.anonymous_mb:.0f} MB")
        text.unlink()
        return path

    def array(self, millions: int) -> Path:
        path = self.stem.with_suffix(f".{millions}.npy")
        if not path.exists():
            header = {"descr": "<f4", "fortran_order": False, "shape": (millions * BLOCK_ROWS, 9)}
            with path.open("wb") as file:
                np.lib.format.write_array_header_1_0(file, header)
                file.writelines([numbers().astype("<f4").tobytes()] * millions)
        return path

    def measure(self, form: str, path: Path, millions: int) -> None:
        load = form == "loaded"  # standard input is never mapped
        with path.open("rb") as file:  # into the page cache
            while file.read(1 << 20):
                pass
        words = ("train", "-" if load else path, *TRAINING, "--quiet")
        runs = [watch(self.program, *words, stdin=path)]
        if not load:
            runs.append(self.evaluate(path, millions))
        result = json.loads(runs[0].output)
        rate = result["metrics"]["train"]["rows"] / result["seconds"] / 1e6
        cells = " | ".join(f"{run.seconds:.2f} | {run.anonymous_mb:,.0f}" for run in runs)
        print(f"| {millions} million, {form} | {rate:.1f} | {cells} |", flush=True)
        if disk_mb := round(sum(run.disk_mb for run in runs)):
            print(f"The page cache lost {disk_mb} MB of that file during the runs.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--millions", type=int, nargs="+", default=[1, 10, 50], help="of rows")
    parser.add_argument("--forms", choices=FORMS, nargs="+", default=FORMS)
    parser.add_argument("--prepare", action="store_true", help="only make the files")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    cases = []
    for form in arguments.forms:
        bench = Bench(arguments.build / "vecprop", arguments.folder, form == "mixed")
        all_sizes = form in ("converted", "mixed")
        for millions in arguments.millions if all_sizes else [max(arguments.millions)]:
            path = bench.array(millions) if form == "npy" else bench.table(millions)
            cases.append((bench, form, path, millions))
    if arguments.prepare:
        return
    print("| Rows | Epoch, million rows/s | `train`, s | MB | `eval`, s | MB |")
    print("|---|---|---|---|---|---|")
    for bench, form, path, millions in cases:
        bench.measure(form, path, millions)


if __name__ == "__main__":
    main()
