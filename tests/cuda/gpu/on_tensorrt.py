#!/usr/bin/env python3
"""Times the benchmark's networks in TensorRT 10, as replays of a CUDA graph, in microseconds.

usage: on_tensorrt.py [NETWORK]...

Float has TF32 off. In fp16 and int8 TensorRT may use any wider type for a layer where that is faster, and its input
and output stay float. Int8 is implicit quantization, which leaves it the most freedom and which version 11 has dropped.
"""

import io
import math

import tensorrt as trt
import torch
from graph_timing import captured, microseconds, print_times

FLAGS = {"float": [], "fp16": [trt.BuilderFlag.FP16], "int8": [trt.BuilderFlag.FP16, trt.BuilderFlag.INT8]}
LOGGER = trt.Logger(trt.Logger.ERROR)


def require(condition, problem):
    if not condition:
        raise RuntimeError(problem)


def exported(model, x):
    file = io.BytesIO()
    # The newer exporter needs onnxscript. Opset 17 is the first in which a layer norm is one operator.
    torch.onnx.export(model, (x,), file, input_names=["input"], output_names=["output"], opset_version=17, dynamo=False)
    return file.getvalue()


def set_ranges(network):
    """Stands for calibration, since the time does not depend on the scales. With one range nothing is requantized."""
    layers = [network.get_layer(i) for i in range(network.num_layers)]
    results = [layer.get_output(i) for layer in layers for i in range(layer.num_outputs)]
    for tensor in [network.get_input(0), *results]:
        if tensor.dtype == trt.float32:
            require(tensor.set_dynamic_range(-4.0, 4.0), f"TensorRT refused a range for {tensor.name}")


class TensorRt:
    def __init__(self):
        self.builder = trt.Builder(LOGGER)
        self.runtime = trt.Runtime(LOGGER)
        self.config = self.builder.create_builder_config()
        # The engines share one cache, so that the kernels for a layer are tried only once.
        self.timing_cache = self.config.create_timing_cache(b"")
        require(self.config.set_timing_cache(self.timing_cache, False), "TensorRT refused a timing cache")

    def build(self, onnx_model, precision):
        network = self.builder.create_network(0)
        parser = trt.OnnxParser(network, LOGGER)
        require(parser.parse(onnx_model), "TensorRT could not parse the model")
        self.config.flags = sum(1 << int(flag) for flag in FLAGS[precision])  # This also clears TF32, a default.
        if precision == "int8":
            set_ranges(network)
        plan = self.builder.build_serialized_network(network, self.config)
        require(plan is not None, "TensorRT could not build the engine")
        engine = self.runtime.deserialize_cuda_engine(plan)
        require(engine is not None, "TensorRT could not load the engine")
        return engine

    def measure(self, model, x, precision):
        expected = model(x).cuda()
        engine = self.build(exported(model, x), precision)
        context = engine.create_execution_context()
        require(context is not None, "TensorRT could not make a context")
        x, output = x.cuda(), expected.new_empty(expected.shape)
        for name, tensor in (("input", x), ("output", output)):
            require(context.set_tensor_address(name, tensor.data_ptr()), f"TensorRT refused the {name}")

        def enqueue():
            require(context.execute_async_v3(torch.cuda.current_stream().cuda_stream), "TensorRT could not run")

        graph = captured(enqueue)
        output.fill_(math.nan)
        figure = microseconds(graph)
        # With ranges that are made up, int8 can only show that the graph writes all of its output.
        tolerance = {"float": 1e-3, "fp16": 5e-2, "int8": math.inf}[precision]
        error = float((output - expected).norm() / expected.norm())
        require(error < tolerance, f"TensorRT's output differs from PyTorch's by {error:.0e}")
        return figure


def main():
    print(f"TensorRT {trt.__version__}")
    print_times(FLAGS, TensorRt().measure)


if __name__ == "__main__":
    main()
