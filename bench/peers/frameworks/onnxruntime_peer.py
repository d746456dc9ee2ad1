"""ONNX Runtime: fused Gemm nodes, with inputs and outputs bound in place before the timing."""

from functools import partial

import numpy as np
import onnxruntime
from cases import Problem
from onnx import TensorProto, helper, numpy_helper
from reference import parts

from frameworks.task import Settings, Task, chunk_settings, split_settings

VERSION = onnxruntime.__version__
CHUNKS = (64, 128, 512, 2048, 8192, 65536, 262144)
OPERATORS = {"linear": "Identity", "sigmoid": "Sigmoid", "tanh": "Tanh", "relu": "Relu"}


def graph(problem: Problem) -> bytes:
    case, layers = problem.case, problem.layers()
    nodes, constants = [], []
    for i, (weights, biases) in enumerate(layers):
        constants.append(numpy_helper.from_array(weights, f"w{i}"))
        constants.append(numpy_helper.from_array(biases, f"b{i}"))
        nodes.append(helper.make_node("Gemm", [f"a{i}", f"w{i}", f"b{i}"], [f"z{i}"]))
        if i == len(layers) - 1:
            head = "Softmax" if case.softmax else "Identity"
            nodes.append(helper.make_node(head, [f"z{i}"], ["y"]))
        elif case.activation == "silu":
            nodes.append(helper.make_node("Sigmoid", [f"z{i}"], [f"s{i}"]))
            nodes.append(helper.make_node("Mul", [f"z{i}", f"s{i}"], [f"a{i + 1}"]))
        else:
            nodes.append(helper.make_node(OPERATORS[case.activation], [f"z{i}"], [f"a{i + 1}"]))
    inputs = helper.make_tensor_value_info("a0", TensorProto.FLOAT, ["rows", case.widths[0]])
    outputs = helper.make_tensor_value_info("y", TensorProto.FLOAT, ["rows", case.widths[-1]])
    model = helper.make_model(
        helper.make_graph(nodes, "network", [inputs], [outputs], constants),
        opset_imports=[helper.make_opsetid("", 17)],
        ir_version=8,
    )
    return bytes(model.SerializeToString())


def predict(problem: Problem, chunk: int, threads: int = 1) -> Task:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(graph(problem), options, ["CPUExecutionProvider"])
    outputs = np.empty((problem.case.rows, problem.case.widths[-1]), np.float32)
    bindings = []
    for rows in parts(problem.case.rows, chunk):
        binding = session.io_binding()
        x, y = problem.inputs[rows], outputs[rows]
        binding.bind_input("a0", "cpu", 0, np.float32, x.shape, x.ctypes.data)
        binding.bind_output("y", "cpu", 0, np.float32, y.shape, y.ctypes.data)
        bindings.append(binding)

    def step() -> int:
        for binding in bindings:
            session.run_with_iobinding(binding)
        return problem.case.rows

    return Task(step, outputs.ravel)


def settings(problem: Problem, threads: int) -> Settings:
    if problem.case.job != "predict":
        return {}
    own_threads = chunk_settings(problem, partial(predict, threads=threads), CHUNKS)
    return own_threads | split_settings(problem, predict, CHUNKS, threads)
