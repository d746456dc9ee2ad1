"""Times `vecprop predict` from CSV to CSV beside Polars with ONNX Runtime.

Needs NumPy, Polars and onnxruntime. The files are made in FOLDER, and are used again if they are
there. Our time is the whole command's. The peer's leaves out starting Python and loading the model,
and is that of the best of several ways to join the two libraries.
"""

import argparse
import os
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
import onnxruntime as ort
import polars as pl

ROUNDS = 5
THREADS = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Case:
    rows: int
    inputs: int
    outputs: int
    training: str
    decimals: int | None = 6  # None is full precision, and 0 is pixels


BRIEFLY = " --trainer adam --epochs 2"
CASES = {
    "small": Case(2_000_000, 8, 1, "--hidden 32,32 --activation tanh" + BRIEFLY),
    "medium": Case(300_000, 64, 10, "--hidden 128,128 --activation relu" + BRIEFLY),
    "ensemble": Case(500_000, 8, 1, ""),
    "long": Case(400_000, 20, 3, "--hidden 50 --activation sigmoid" + BRIEFLY, None),
    "pixels": Case(40_000, 784, 10, "--hidden 256 --activation relu" + BRIEFLY, 0),
}


def run(*words: str | Path) -> None:
    subprocess.run([*words, "--quiet"], check=True)


def prepare(case: Case, stem: Path, program: Path) -> None:
    random = np.random.default_rng(0)
    inputs = random.normal(size=(case.rows, case.inputs))
    if case.decimals == 0:
        inputs = np.clip(inputs * 100, 0, 255).astype(np.uint8)
    pl.DataFrame(inputs).write_csv(stem.with_suffix(".csv"), float_precision=case.decimals)
    known = inputs[:2000]
    targets = np.sin(known @ random.normal(size=(case.inputs, case.outputs)) / case.inputs**0.5)
    rows, model = stem.with_suffix(".train"), stem.with_suffix(".model")
    pl.DataFrame(np.hstack([known, targets])).write_csv(rows)
    columns = f"{case.inputs + 1}-{case.inputs + case.outputs}"
    run(program, "train", rows, "--target", columns, *case.training.split(), "-o", model)
    run(program, "export", model, "--format", "onnx", "-o", stem.with_suffix(".onnx"))


class Peer:
    """Reads and writes f32, which is the least work for it."""

    def __init__(self, case: Case, stem: Path, threads: int, batch: int) -> None:
        options = ort.SessionOptions()
        options.intra_op_num_threads = threads
        options.add_session_config_entry("session.force_spinning_stop", "1")
        self.session = ort.InferenceSession(stem.with_suffix(".onnx"), options)
        self.source = stem.with_suffix(".csv")
        self.inputs = {f"column_{i}": pl.Float32 for i in range(case.inputs)}
        self.outputs = {f"y{i}": pl.Float32 for i in range(case.outputs)}
        self.pool = ThreadPoolExecutor(THREADS // threads)
        self.batch = batch

    def predict(self, frame: pl.DataFrame, side_by_side: bool = False) -> pl.DataFrame:
        def part(first: int) -> np.ndarray:
            rows = frame.slice(first, self.batch).to_numpy(order="c")
            return np.asarray(self.session.run(None, {"input": rows})[0])

        each = self.pool.map if side_by_side else map
        parts = list(each(part, range(0, frame.height, self.batch)))
        return pl.from_numpy(np.concatenate(parts), schema=self.outputs, orient="row")

    def loaded(self, output: Path) -> None:
        self.predict(pl.read_csv(self.source, schema=self.inputs), True).write_csv(output)

    def streamed(self, output: Path) -> None:
        rows = pl.scan_csv(self.source, schema=self.inputs)
        rows.map_batches(self.predict, schema=self.outputs, streamable=True).sink_csv(output)


def seconds(job: Callable[[Path], None], output: Path) -> float:
    output.unlink(missing_ok=True)
    start = time.perf_counter()
    job(output)
    return time.perf_counter() - start


def compare(name: str, stem: Path, program: Path) -> None:
    case, ours, theirs = CASES[name], stem.with_suffix(".ours"), stem.with_suffix(".theirs")
    ways = {
        f"{way.__name__}, {batch:,} rows a call on {threads}": partial(
            way, Peer(case, stem, threads, batch)
        )
        for way, threads in ((Peer.loaded, 1), (Peer.loaded, THREADS), (Peer.streamed, 1))
        for batch in (1024, 4096, 16384)
    }
    finalists = sorted(ways, key=lambda way: seconds(ways[way], theirs))[:3]
    best = min(finalists, key=lambda way: min(seconds(ways[way], theirs) for _ in range(2)))
    files = stem.with_suffix(".model"), stem.with_suffix(".csv")
    command = partial(run, program, "predict", *files, "-o")
    times = [(seconds(command, ours), seconds(ways[best], theirs)) for _ in range(ROUNDS)]
    np.testing.assert_allclose(pl.read_csv(ours), pl.read_csv(theirs), atol=1e-4)
    our_time, their_time = (median(column) for column in zip(*times, strict=True))
    print(f"| {name} | {our_time:.3f} | {their_time:.3f} | {our_time / their_time:.2f} | {best} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--prepare", action="store_true", help="only make the files")
    parser.add_argument("--only", choices=CASES, action="append")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    program = arguments.build / "vecprop"
    stems = {name: arguments.folder / f"predict-{name}" for name in arguments.only or CASES}
    for name, stem in stems.items():
        if not stem.with_suffix(".onnx").exists():
            prepare(CASES[name], stem, program)
    if arguments.prepare:
        return
    print(f"Polars {pl.__version__}, ONNX Runtime {ort.__version__}\n")
    print("| Model | vecprop, s | Peer, s | Ratio | The peer's best way |\n|---|---|---|---|---|")
    for name, stem in stems.items():
        compare(name, stem, program)


if __name__ == "__main__":
    main()
