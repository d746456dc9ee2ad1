"""The folder of text weights, both ways."""

import resource
from pathlib import Path

import numpy as np
import pytest
from exchange_cases import Case, Json, case, imported, made_up, noise, random_layers, trained
from exchange_support import (
    Array,
    difference,
    predicted_cells,
    predictions,
    refusal,
    run,
    vecprop,
)
from places import PROGRAM

CLASSIC = {"w.txt": "1\n2\n3\n-4\n5e-1\n6\n", "w1.txt": "1\n-2\n3\n", "b1.txt": "0.1\n0.2\n0.3\n"}
CLASSIC["b2.txt"] = "-1\n"
ROWS = np.array([[0.1, 0.2], [-1, 0.5], [0.3, -0.7]])


def folder_of(path: Path, files: dict[str, str]) -> Path:
    path.mkdir()
    for name, text in files.items():
        (path / name).write_bytes(text.encode())
    return path


def contents(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def sigmoid(x: Array) -> Array:
    return np.array(1 / (1 + np.exp(-x)))


def classic_sums(folder: Path, rows: Array) -> Array:
    """The output layer's sums, as a program with sigmoid hidden units reads the four files."""
    w, w1, b1, b2 = (np.loadtxt(folder / f"{n}.txt", ndmin=1) for n in ("w", "w1", "b1", "b2"))
    hidden = sigmoid(rows @ w.reshape(-1, len(b1)) + b1)
    return np.array(hidden @ w1.reshape(len(b1), len(b2)) + b2)


def export(model: Path, folder: Path) -> Path:
    vecprop("export", model, "--format", "text", "-o", folder)
    return folder


@pytest.mark.parametrize("members", [1, 3])
def test_a_classic_program_needs_no_scaling(members: int, tmp_path: Path) -> None:
    own = made_up(f"classic{members}", "f64", [4, 5, 2], "sigmoid linear", members)
    folder = export(own.model, tmp_path / "weights")
    assert difference(classic_sums(folder, own.rows[2:]), own.expected[2:]) < 1e-12
    assert (folder / "activations.txt").read_text().startswith("hidden sigmoid\noutput linear\n")


def with_constant_column() -> Case:
    columns = {"a": noise(0).tolist(), "b": [14.62] * len(noise(0))}
    return trained("constant", columns, {"y": noise(1).tolist()}, [[1, 99]], "--hidden", "3")


@pytest.mark.parametrize("name", ["wide", "sigmoids", "huge_offsets", "constant", "softmax"])
def test_round_trip(name: str, tmp_path: Path) -> None:
    if name == "softmax":
        own = made_up(name, "f64", [4, 6, 2], "silu softmax", classes=["好\n瓜", "b"])
    else:
        own = with_constant_column() if name == "constant" else case(name)
    vecprop("import", export(own.model, tmp_path / "weights"), "-o", tmp_path / "again")
    classifier = bool(own.labels)
    lines = predicted_cells(tmp_path / "again", own.table, *["--probabilities"] * classifier)
    assert difference(np.array([x[classifier:] for x in lines], float), own.expected) < 2e-6
    assert [line[0] for line in lines if classifier] == own.labels


def test_without_the_fifth_file_units_are_sigmoid(tmp_path: Path) -> None:
    folder = folder_of(tmp_path / "weights", CLASSIC)
    assert "sigmoid" in vecprop("import", folder, "-o", tmp_path / "m").stderr
    expected = sigmoid(classic_sums(folder, ROWS))
    assert difference(predictions(tmp_path / "m", ROWS), expected) < 1e-15
    export(tmp_path / "m", tmp_path / "again")
    for name, text in CLASSIC.items():
        assert list(np.loadtxt(tmp_path / "again" / name, ndmin=1)) == [*map(float, text.split())]

    (folder / "activations.txt").write_text("hidden logsig\r\n\r\noutput purelin")
    assert not vecprop("import", folder, "-o", tmp_path / "m").stderr
    assert difference(predictions(tmp_path / "m", ROWS), classic_sums(folder, ROWS)) < 1e-15


def test_units_that_a_classic_program_lacks_are_named(tmp_path: Path) -> None:
    def warnings(activations: str) -> str:
        model = imported(tmp_path / "m", {"layers": random_layers([2, 3, 1], activations)})
        return vecprop("export", model, "--format", "text", "-o", tmp_path / "weights").stderr

    assert "silu hidden units and sigmoid outputs" in warnings("silu sigmoid")
    assert "sigmoid hidden units and linear outputs" in warnings("sigmoid linear")
    assert not warnings("sigmoid sigmoid")


def test_one_of_the_files_leads_to_the_folder(tmp_path: Path) -> None:
    file = folder_of(tmp_path / "weights", CLASSIC) / "w.txt"
    assert "import its folder" in refusal("import", file, "-o", tmp_path / "m", code=2)


def test_files_as_people_save_them_import_alike(tmp_path: Path) -> None:
    saved = {name.upper(): "\ufeff" + t.replace("\n", " \r\n\r\n") for name, t in CLASSIC.items()}
    saved["W.TXT"] = "+1 2.\t3.0E+000\n-4 .5 6"
    vecprop("import", folder_of(tmp_path / "plain", CLASSIC), "-o", tmp_path / "a")
    vecprop("import", folder_of(tmp_path / "saved", saved), "-o", tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
    assert set(contents(export(tmp_path / "a", tmp_path / "saved"))) == {*saved, "activations.txt"}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("w.txt", "1\n2\n3\n4\n", "has 4 numbers, which is no multiple of the 3 hidden units"),
        ("w1.txt", "1\n2\n", "has 2 numbers, but the 3 hidden units"),
        ("w1.txt", "1\n2\n3\n4\n", "has over 3 numbers"),
        ("b1.txt", "\n", "has no numbers"),
        ("b1.txt", "0\n" * (2**20 + 1), "has over 1048576 numbers"),
        ("b2.txt", None, "does not exist"),
        ("w.txt", "1\n\n0,5\n", 'line 3: expected a finite number, but found "0,5"'),
        ("w.txt", "1\n-1.#IND\n", "line 2"),
        ("w.txt", "nan\n", "finite number"),
        ("w.txt", "1\0\n\0", "UTF-8"),
        ("w.txt", "1" * 999, "over 400 letters"),
        ("W.txt", "1", "remove one"),
        ("activations.txt", "hidden gauss\noutput linear", "unknown activation"),
        ("activations.txt", "hidden softmax\noutput linear", "softmax"),
        ("activations.txt", "hidden tanh\n", "cut short"),
        ("activations.txt", 'hidden tanh\noutput tanh\nmodel {"inputs":["a"]}', "1 input names"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_names_its_file(name: str, text: str | None, cause: str, tmp_path: Path) -> None:
    files = {key: value for key, value in {**CLASSIC, name: text}.items() if value is not None}
    message = refusal("import", folder_of(tmp_path / "weights", files), "-o", tmp_path / "m")
    assert f"weights/{name}" in message and cause in message
    assert not (tmp_path / "m").exists()


def test_too_many_weights_are_refused_before_they_are_read(tmp_path: Path) -> None:
    files = {"b1.txt": "0\n" * 20000, "b2.txt": "0\n" * 20000}
    assert "the limit is" in refusal(
        "import", folder_of(tmp_path / "w", files), "-o", tmp_path / "m"
    )


def test_import_does_not_replace_its_input(tmp_path: Path) -> None:
    folder = folder_of(tmp_path / "weights", CLASSIC)
    assert "also the input" in refusal("import", folder, "-o", folder / "w.txt", code=2)


ONE_LAYER = random_layers([2, 3, 1], "tanh linear")
SQUASHED = random_layers([2, 3, 1], "tanh sigmoid")


@pytest.mark.parametrize(
    ("description", "cause"),
    [
        ({"layers": random_layers([2, 3, 3, 1], "tanh tanh linear")}, "2 hidden layers"),
        ({"layers": random_layers([2, 1], "linear")}, "0 hidden layers"),
        ({"members": [{"layers": SQUASHED}] * 2}, "ensemble of 2"),
        ({"layers": SQUASHED, "output_scaling": {"center": [1], "spread": [2]}}, "their sigmoid"),
        ({"columns": [{"name": "c", "kind": "category", "categories": [*"ab"]}]}, '"c" holds'),
        ({"columns": [{"name": "g", "kind": "number", "indicator": True}]}, '"g" had missing'),
        ({"input_scaling": {"center": [0, 1e14], "spread": [1, 1]}}, '"x2" varies too little'),
    ],
)
def test_what_does_not_fit_is_refused(description: Json, cause: str, tmp_path: Path) -> None:
    layers = {} if "members" in description else {"layers": ONE_LAYER}
    model = imported(tmp_path / "m", layers | description)
    assert cause in refusal("export", model, "--format", "text", "-o", tmp_path / "weights")
    assert not (tmp_path / "weights").exists()


def test_a_failed_export_leaves_the_folder_as_it_was(tmp_path: Path) -> None:
    """Only the last file is too large for the limit."""
    model = imported(tmp_path / "m", {"layers": ONE_LAYER, "inputs": ["a" * 2000, "b"]})
    old = folder_of(tmp_path / "old", {**CLASSIC, "main.cpp": "int main() {}"})
    before = contents(old)

    def limit() -> None:
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    for folder in (old, tmp_path / "new"):
        words = ["export", model, "--format", "text", "-o", folder]
        assert "activations.txt" in run(PROGRAM, *words, code=1, preexec_fn=limit).stderr
    assert contents(old) == before and not (tmp_path / "new").exists()
    assert contents(export(model, old))["main.cpp"] == before["main.cpp"]


def test_the_output_must_be_a_folder(tmp_path: Path) -> None:
    model = imported(tmp_path / "m", {"layers": ONE_LAYER})
    assert "-o" in refusal("export", model, "--format", "text", code=2)
    assert "cannot make the folder" in refusal("export", model, "--format", "text", "-o", model)
