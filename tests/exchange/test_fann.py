"""Networks that libfann saves, against its own fann_run."""

import ctypes
import ctypes.util
import json
from pathlib import Path

import numpy as np
import pytest
from exchange_support import Array, difference, lacking, predictions, refusal, vecprop
from places import TEST_DATA

LINEAR, SIGMOID, STEPWISE, SYMMETRIC, GAUSSIAN = 0, 3, 4, 5, 7

fann = ctypes.CDLL(ctypes.util.find_library("floatfann") or lacking("libfann"))
for maker in ("standard_array", "shortcut_array", "sparse_array", "from_file"):
    getattr(fann, f"fann_create_{maker}").restype = ctypes.c_void_p
fann.fann_read_train_from_file.restype = ctypes.c_void_p
fann.fann_run.restype = ctypes.POINTER(ctypes.c_float)
Network = ctypes.c_void_p
real = ctypes.c_float


def network(
    sizes: list[int], functions: list[int], steepness: float = 0.5, kind: str = "standard"
) -> Network:
    """Each unit has a steepness of its own."""
    rate = [real(0.7)] * (kind == "sparse")
    create = getattr(fann, f"fann_create_{kind}_array")
    made = Network(create(*rate, len(sizes), (ctypes.c_uint * len(sizes))(*sizes)))
    ctypes.CDLL(None).srand(1)
    fann.fann_randomize_weights(made, real(-1), real(1))
    for layer, function in enumerate(functions, 1):
        fann.fann_set_activation_function_layer(made, function, layer)
        for unit in range(sizes[layer]):
            fann.fann_set_activation_steepness(made, real(steepness * (1 + unit / 8)), layer, unit)
    return made


def saved(made: Network, folder: Path) -> Path:
    fann.fann_save(made, bytes(folder / "saved.net"))
    return folder / "saved.net"


def fann_outputs(path: Path, rows: Array, scaled: bool = False) -> Array:
    loaded = Network(fann.fann_create_from_file(bytes(path)))
    outputs = []
    for row in rows.astype(np.float32):
        if scaled:
            fann.fann_scale_input(loaded, row.ctypes)
        values = fann.fann_run(loaded, row.ctypes)
        if scaled:
            fann.fann_descale_output(loaded, values)
        outputs.append(values[: fann.fann_get_num_output(loaded)])
    return np.array(outputs)


def random_rows(columns: int, size: float = 1) -> Array:
    return np.random.default_rng(0).integers(-1024, 1024, (200, columns)) / 1024 * size


def check(path: Path, folder: Path, rows: Array, scaled: bool = False) -> str:
    warnings = vecprop("import", path, "-o", folder / "m").stderr
    assert difference(predictions(folder / "m", rows), fann_outputs(path, rows, scaled)) < 1e-5
    return warnings


@pytest.mark.parametrize(
    ("sizes", "functions", "steepness"),
    [
        ([3, 7, 2], [SIGMOID, SIGMOID], 0.5),
        ([5, 9, 4, 3], [SYMMETRIC, SIGMOID, LINEAR], 1),
        ([2, 4, 3, 1], [SIGMOID, LINEAR, SYMMETRIC], 0.25),
        ([4, 2], [SYMMETRIC], 10),
    ],
)
def test_agrees_with_fann_run(
    sizes: list[int], functions: list[int], steepness: float, tmp_path: Path
) -> None:
    path = saved(network(sizes, functions, steepness), tmp_path)
    assert not check(path, tmp_path, random_rows(sizes[0]))
    shape = json.loads(vecprop("info", tmp_path / "m", "--json").stdout)["network"]
    assert shape == "-".join(map(str, sizes))


def test_linear_units_are_cut_off_as_in_fann(tmp_path: Path) -> None:
    path = saved(network([3, 4, 2], [LINEAR, LINEAR], 1), tmp_path)
    rows = random_rows(3, 512)
    assert np.abs(fann_outputs(path, rows)[:, 0]).max() == 150
    assert "cuts off the sums of layer 2" in check(path, tmp_path, rows)


def test_scaling_is_taken_over(tmp_path: Path) -> None:
    rows = random_rows(2) * [64, 0.5] + [256, -3]
    lines = [f"{a} {b}\n{a * b} {a + b}" for a, b in rows]
    (tmp_path / "rows.data").write_text("\n".join([f"{len(rows)} 2 2", *lines, ""]))
    data = ctypes.c_void_p(fann.fann_read_train_from_file(bytes(tmp_path / "rows.data")))
    made = network([2, 5, 2], [SYMMETRIC, SIGMOID])
    fann.fann_set_scaling_params(made, data, real(-0.5), real(2), real(0.1), real(0.9))
    path = saved(made, tmp_path)
    assert "fann_scale_input" in check(path, tmp_path, rows, scaled=True)

    text = path.read_text()
    start = text.index("scale_deviation_in=")
    for line, cause in (("0 1", "input 1 divides by 0"), ("1", "has 1 values, not 2")):
        rest = text[text.index("\n", start) :]
        path.write_text(f"{text[:start]}scale_deviation_in={line}{rest}")
        assert cause in refusal("import", path, "-o", tmp_path / "m")


@pytest.mark.parametrize(("name", "inputs"), [("xor_float.net", 2), ("dui.net", 27)])
def test_published_networks(name: str, inputs: int, tmp_path: Path) -> None:
    if not (TEST_DATA / "fann" / name).exists():
        pytest.skip(f"{TEST_DATA} lacks {name}; set VECPROP_TEST_DATA")
    check(TEST_DATA / "fann" / name, tmp_path, np.sign(random_rows(inputs)))


def test_a_file_from_windows_imports_alike(tmp_path: Path) -> None:
    path = saved(network([3, 7, 2], [SIGMOID, SIGMOID]), tmp_path)
    vecprop("import", path, "-o", tmp_path / "a")
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    vecprop("import", path, "-o", tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_what_cannot_be_exact_is_refused_by_name(tmp_path: Path) -> None:
    mixed = network([2, 3, 1], [SIGMOID, SIGMOID])
    fann.fann_set_activation_function(mixed, SYMMETRIC, 1, 2)
    for cause, made in {
        "shortcut": network([2, 3, 1], [SIGMOID, SIGMOID], kind="shortcut"),
        "sparse": network([4, 6, 2], [SIGMOID, SIGMOID], kind="sparse"),
        "layer 1 has the activation FANN_SIGMOID_STEPWISE": network([2, 1], [STEPWISE]),
        "without _STEPWISE": network([2, 3, 1], [SIGMOID, STEPWISE]),
        "layer 2 has the activation FANN_GAUSSIAN": network([2, 3, 1], [SIGMOID, GAUSSIAN]),
        "different activations": mixed,
        "high steepness": network([2, 1], [SIGMOID], 50),
        "not positive": network([2, 1], [SIGMOID], -1),
        "256 linear units": network([1, 257], [LINEAR]),
    }.items():
        assert cause in refusal("import", saved(made, tmp_path), "-o", tmp_path / "m")
    fann.fann_save_to_fixed(network([2, 1], [SIGMOID]), bytes(tmp_path / "fixed.net"))
    assert "fixed-point" in refusal("import", tmp_path / "fixed.net", "-o", tmp_path / "m")
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("FANN_FLO_2.1", "FANN_FLO_1.1", "FANN_FLO_1.1"),
        ("num_layers=3", "num_layers=4000000000", "from 2 to 257"),
        ("layer_sizes=3 4 2", "layer_sizes=3 2000000 2", "1 to 1048576"),
        ("layer_sizes=3 4 2", "layer_sizes=3 100000 100000", "the limit is"),
        ("layer_sizes=3 4 2", "layer_sizes=3 4 2 2", "too many values"),
        ("layer_sizes=3 4 2", "layer_sizes=3 5 2", "0 connections"),
        ("connection_rate=1.0", "connection_rate=1,0", "line 4"),
        ("weight)=(0,", "weight)=(1,", "comes from unit 1"),
        (") \n$", "", "cut short"),
        ("$", "(0, 1)", "more than the layers' weights"),
    ],
)
def test_a_damaged_file_is_refused(old: str, new: str, cause: str, tmp_path: Path) -> None:
    """$ stands for the end of the file."""
    path = saved(network([2, 3, 1], [SIGMOID, SIGMOID]), tmp_path)
    path.write_text((path.read_text() + "$").replace(old, new).rstrip("$"))
    message = refusal("import", path, "-o", tmp_path / "m")
    assert "saved.net" in message and cause in message
