"""What Python costs: large batches beside the C++ rate, and one row beside ONNX Runtime."""

import argparse
import contextlib
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnxruntime
import vecprop
from onnx import TensorProto, helper, numpy_helper
from timing import job_seconds, least_seconds

# Layer sizes, hidden units, rows and epochs.
NETWORKS = {
    "tiny": ((2, 9, 1), "sigmoid", 1 << 20, 10),
    "small": ((8, 32, 32, 1), "tanh", 1 << 18, 6),
    "medium": ((64, 128, 128, 10), "relu", 1 << 15, 5),
    "wide": ((784, 256, 10), "relu", 1 << 13, 4),
}
ROUNDS = 5


def session_of(model: vecprop.Model) -> onnxruntime.InferenceSession:
    """The bare layers, with no node for scaling."""
    layers, nodes, constants = model.layers(), [], []
    value = "x"
    for i, (weights, biases, activation) in enumerate(layers):
        constants.append(numpy_helper.from_array(weights.astype(np.float32), f"w{i}"))
        constants.append(numpy_helper.from_array(biases.astype(np.float32), f"b{i}"))
        nodes.append(helper.make_node("Gemm", [value, f"w{i}", f"b{i}"], [value := f"z{i}"]))
        if activation != "linear":
            nodes.append(helper.make_node(activation.title(), [value], [value := f"a{i}"]))
    x = helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, len(model.input_names)])
    y = helper.make_tensor_value_info(value, TensorProto.FLOAT, [1, len(layers[-1].biases)])
    graph = helper.make_graph(nodes, "network", [x], [y], constants)
    proto = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(proto.SerializeToString(), options)


def measure(program: Path, name: str, threads: int) -> list[str]:
    (inputs, *hidden, outputs), activation, rows, epochs = NETWORKS[name]
    X = np.random.default_rng(0).random((rows, inputs), np.float32)
    y = np.sin(X[:, :outputs] + X[:, -outputs:])
    X.tofile("x.f32")
    y.tofile("y.f32")
    training = (
        f"train y.f32 --outputs {outputs} --trainer adam --batch 256 --activation {activation} "
        f"--hidden {','.join(map(str, hidden))} --validation 0 --epochs {epochs} "
        f"--threads {threads}"
    )
    estimator = vecprop.MLPRegressor(hidden, activation, solver="adam", batch_size=256)
    estimator.set_params(max_iter=epochs, early_stopping=False, n_jobs=threads)
    estimator.fit(X, y).save("model")
    model = vecprop.load("model", n_jobs=threads)
    row, session = X[:1], session_of(model)
    feed, names = {"x": row}, [session.get_outputs()[0].name]
    np.testing.assert_allclose(
        session.run(names, feed)[0].ravel(), model.predict(row).ravel(), 1e-3, 1e-4
    )

    def one_round() -> list[float]:
        return [
            job_seconds(program, training),
            least_seconds(lambda: estimator.fit(X, y)),
            job_seconds(program, f"predict model --threads {threads}"),
            least_seconds(lambda: estimator.predict(X)),
            least_seconds(lambda: model.predict(X)),
            least_seconds(lambda: model.predict(row)),
            least_seconds(lambda: session.run(names, feed)),
        ]

    best = np.min([one_round() for _ in range(ROUNDS)], axis=0)
    train, fit, predict, by_estimator, by_model, ours, theirs = best
    shares = train / fit, predict / by_estimator, predict / by_model
    one_row = [f"{1e6 * ours:.2f}", f"{1e6 * theirs:.2f}", f"{ours / theirs:.2f}"]
    return [name, str(threads), *(f"{100 * share:.0f} %" for share in shares), *one_row]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="configured with -DVECPROP_BENCHMARKS=ON")
    parser.add_argument("--networks", nargs="+", choices=NETWORKS, default=NETWORKS)
    parser.add_argument("--threads", nargs="+", type=int, default=[1, 2])
    arguments = parser.parse_args()
    program = arguments.build.resolve() / "bench/interfaces/through_cpp"
    warnings.filterwarnings("ignore", ".*hardly better")
    print(
        "| Network | Threads | `fit` | Estimator's `predict` | Model's `predict` | One row, µs "
        "| ONNX Runtime, µs | Ratio |\n" + "|---" * 8 + "|"
    )
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name in arguments.networks:
            for threads in arguments.threads:
                cells = measure(program, name, threads)
                print("|", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
