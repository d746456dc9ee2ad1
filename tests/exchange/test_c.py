"""The C export, built by GCC and Clang and run."""

import ctypes
import functools
import math
from pathlib import Path

import numpy as np
import pytest
from exchange_cases import AWKWARD, FOLDER, MAKERS, case
from exchange_support import Array, difference, refusal, run, tool, vecprop

STRICT = [
    "-Wall",
    "-Wextra",
    "-pedantic",
    "-Wshadow",
    "-Wconversion",
    "-Wdouble-promotion",
    "-Werror",
]
TRAPS = ["-fsanitize=undefined", "-fsanitize-trap=undefined"]
BUILDS = {
    "gcc": ["gcc", "-std=c99", "-O2"],
    # As a compiler without the built-ins of GCC, for which glibc spells HUGE_VAL as 1e10000.
    "clang": ["clang-22", "-std=c99", "-fgnuc-version=0", "-Wno-literal-range", *TRAPS],
    "fast": ["gcc", "-std=c99", "-O1", "-ffast-math", "-fno-finite-math-only"],
    "g++": ["g++", "-std=c++11", "-O0", "-x", "c++"],
}


@functools.cache
def source(name: str) -> Path:
    path = Path(FOLDER.name, f"{name}.c")
    vecprop("export", case(name).model, "-o", path)
    return path


@functools.cache
def library(build: str) -> ctypes.CDLL:
    """All cases, linked together."""
    compiler, *flags = BUILDS[build]
    path = Path(FOLDER.name, f"{build}.so")
    run(tool(compiler), *flags, *STRICT, "-c", "-fPIC", *map(source, MAKERS), cwd=FOLDER.name)
    # Linking with -ffast-math would make this whole process flush tiny numbers to 0.
    run(compiler, "-shared", *(f"{name}.o" for name in MAKERS), "-o", path, cwd=FOLDER.name)
    return ctypes.CDLL(str(path))


def call(build: str, function: str, row: Array, outputs: Array) -> int:
    return int(library(build)[function](row.ctypes, outputs.ctypes))


@pytest.mark.parametrize("build", BUILDS)
@pytest.mark.parametrize("name", MAKERS)
def test_agrees_with_predict(name: str, build: str) -> None:
    own = case(name)
    found = np.empty_like(own.expected)
    for row, outputs in zip(own.rows, found, strict=True):
        call(build, f"{name}_predict", row, outputs)
    assert difference(found, own.expected) < (1e-12 if own.f64 else 2e-6)
    if own.labels:
        places = [call(build, f"{name}_classify", row, found[0]) for row in own.rows]
        assert [own.description["classes"][place] for place in places] == own.labels


def test_a_gap_that_cannot_be_filled_gives_nan() -> None:
    outputs = np.zeros(3)
    assert call("gcc", "far_out32_classify", np.array([math.nan, 1]), outputs) == -1
    assert np.isnan(outputs).all()


@pytest.mark.parametrize("build", BUILDS)
def test_users_text_stays_text(build: str) -> None:
    def texts(symbol: str, count: int) -> list[str]:
        table = (ctypes.c_char_p * count).in_dll(library(build), symbol)
        return [text.decode() for text in table if text is not None]

    own = case("awkward")
    assert texts("awkward_input_names", len(own.columns)) == [*AWKWARD, "kind"]
    assert texts("awkward_output_names", len(AWKWARD)) == own.description["classes"]
    category = library(build).awkward_category
    category.restype, category.argtypes = ctypes.c_double, [ctypes.c_size_t, ctypes.c_char_p]
    kinds = own.columns[-1]["categories"]
    assert [category(7, text.encode()) for text in kinds] == list(range(len(AWKWARD)))
    for text in ("unseen", "", kinds[0][:-1], kinds[0] + "s"):
        assert category(7, text.encode()) == math.inf
    assert math.isnan(category(0, b"no category")) and math.isnan(category(8, b"no column"))


def test_needs_no_library_and_no_writable_memory(tmp_path: Path) -> None:
    own_headers = run(tool("gcc"), "-print-file-name=include").stdout.strip()
    flags = ["-O2", "-fno-pic", "-ffreestanding", "-fno-stack-protector", "-nostdinc", "-c"]
    run("gcc", *flags, "-isystem", own_headers, source("deep32"), source("awkward"), cwd=tmp_path)
    listing = run(tool("nm"), "--portability", "deep32.o", "awkward.o", cwd=tmp_path).stdout
    symbols = [line.split()[:2] for line in listing.splitlines() if " " in line]
    assert {kind for _, kind in symbols} <= set("TtRr")


def test_a_build_that_would_miss_gaps_fails() -> None:
    done = run(tool("gcc"), "-Ofast", "-fsyntax-only", source("mixed32"), code=1)
    assert "add -fno-finite-math-only" in done.stderr


def test_states_the_size_of_its_weights(tmp_path: Path) -> None:
    run(tool("gcc"), "-c", source("deep64"), cwd=tmp_path)
    lines = run(tool("nm"), "--portability", tmp_path / "deep64.o").stdout.splitlines()
    size = sum(int(line.split()[3], 16) for line in lines if "_weights" in line)
    assert f"weights are {size} bytes" in source("deep64").read_text()


def test_the_ending_must_tell_the_format(tmp_path: Path) -> None:
    model = case("line_fit").model
    for name, start in {"m.h": "/*", "m.CPP": "/*", "m.json": "{", "m": "{"}.items():
        vecprop("export", model, "-o", tmp_path / name)
        assert (tmp_path / name).read_text().startswith(start)
    assert "tells no format" in refusal("export", model, "-o", tmp_path / "m.mat", code=2)
    assert not (tmp_path / "m.mat").exists()
    vecprop("export", model, "--format", "c", "-o", tmp_path / "m.inc")


def test_files_of_any_name_link_into_one_program(tmp_path: Path) -> None:
    files = ["2nd try.c", "房.c", "价.c"]
    for file in files:
        vecprop("export", case("line_fit").model, "-o", tmp_path / file)
    (tmp_path / "main.c").write_text("""
        #define MODEL_2ND_TRY_DECLARATIONS_ONLY
        #include "2nd try.c"
        #include <stdio.h>
        int main(void) {
          double row[MODEL_2ND_TRY_INPUTS], y[MODEL_2ND_TRY_OUTPUTS];
          static model_2nd_try_work work;
          if (scanf("%lf %lf", row, row + 1) != 2) return 1;
          model_2nd_try_predict_with(row, y, &work);
          printf("%.17g", y[0]);
          return 0;
        }
    """)
    run(tool("gcc"), "-std=c99", *STRICT, "main.c", *files, "-o", "main", cwd=tmp_path)
    answer = run(tmp_path / "main", input=" ".join(map(str, case("line_fit").rows[5]))).stdout
    assert float(answer) == pytest.approx(case("line_fit").expected[5, 0], rel=1e-6)


def test_standard_output_is_called_model() -> None:
    assert (
        "void model_predict(" in vecprop("export", case("line_fit").model, "--format", "c").stdout
    )
