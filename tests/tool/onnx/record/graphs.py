"""Writes ONNX graphs by hand, and asks ONNX Runtime for their answers."""

import numpy as np
import onnxruntime
from onnx import helper, numpy_helper
from records import FIXTURES, save


class Graph:
    """`graph.Relu(x)` adds a node and gives its output's name. Inputs that are not names become initializers."""

    def __init__(self, opset, seed=0):
        self.opset = opset
        self.random = np.random.default_rng(seed)
        self.inputs, self.nodes, self.initializers, self.functions = {}, [], [], []

    def values(self, *shape, low=-2):
        return self.random.uniform(low, 2, shape).astype(np.float32)

    def input(self, *shape, dtype=np.float32):
        name = f"x{len(self.inputs)}"
        self.inputs[name] = (
            self.values(*shape) if np.dtype(dtype).kind == "f" else 40 * self.values(*shape, low=0)
        ).astype(dtype)
        return name

    def constant(self, value):
        array = np.asarray(value)
        if array.dtype == np.float64 and not isinstance(value, np.ndarray):
            array = array.astype(np.float32)
        self.initializers.append(numpy_helper.from_array(array, f"c{len(self.initializers)}"))
        return self.initializers[-1].name

    def __getattr__(self, op):
        def add(*inputs, outputs=1, **attributes):
            names = [x if isinstance(x, str) else self.constant(x) for x in inputs]
            results = [f"t{len(self.nodes)}" + "'" * i for i in range(outputs)]
            self.nodes.append(helper.make_node(op, names, results, **attributes))
            return results[0] if outputs == 1 else results

        return add

    def model(self, outputs):
        inputs = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in self.inputs.items()
        ]
        results = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "case", inputs, results, self.initializers)
        opsets = [helper.make_opsetid("", self.opset), *([helper.make_opsetid("own", 1)] if self.functions else [])]
        return helper.make_model(graph, opset_imports=opsets, functions=self.functions, ir_version=10)

    def answer(self, model):
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.log_severity_level = 4
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, self.inputs)


def record(opset, *writers):
    """Each writer adds nodes to a graph, and gives its outputs. The fixture is named after it."""
    for write in writers:
        g = Graph(opset)
        model = g.model(write(g))
        stem = FIXTURES / f"opset{opset}_{write.__name__}"
        save(stem, model.SerializeToString(), list(g.inputs.values()), g.answer(model))
