"""Writes fixtures/: for each case a prototxt, and the caffemodel and the values that Caffe itself gives it.

Run it with a Python that has Caffe 1.0, which may be as old as 3.6.
"""

import json
import os
import struct
from pathlib import Path

os.environ["GLOG_minloglevel"] = "2"  # noqa: SIM112

import caffe
import numpy as np

FIXTURES = Path(__file__).parent / "fixtures"


def layer(kind, name, bottoms, fields="", tops=None):
    blobs = [f'bottom: "{bottom}"' for bottom in bottoms.split()]
    blobs += [f'top: "{top}"' for top in (name if tops is None else tops).split()]
    return " ".join(filter(None, ["layer {", f'name: "{name}" type: "{kind}"', *blobs, fields, "}\n"]))


def dims(*extents):
    return " ".join(f"dim: {extent}" for extent in extents)


def source(name, *extents):
    return layer("Input", name, "", f"input_param {{ shape {{ {dims(*extents)} }} }}")


def each(kind, message, *variants, bottoms="x"):
    """A layer for each variant of the options. Each is an output."""
    return "".join(
        layer(kind, f"{kind.lower()}_{bottoms.replace(' ', '')}{i}", bottoms, f"{message}_param {{ {fields} }}")
        for i, fields in enumerate(variants)
    )


def conv(name, bottom, fields):
    return layer("Convolution", name, bottom, f"convolution_param {{ {fields} }}")


CASES = {
    "classifier": 'name: "net"\ninput: "data"\ninput_dim: 1\ninput_dim: 3\ninput_dim: 12\ninput_dim: 11\n'
    + conv("conv1", "data", 'num_output: 4 kernel_size: 3 pad: 1 bias_term: false weight_filler { type: "msra" }')
    + layer("BatchNorm", "bn1", "conv1", "batch_norm_param { eps: 0.001 }", tops="conv1")
    + layer("Scale", "scale1", "conv1", "scale_param { bias_term: true }", tops="conv1")
    + layer("ReLU", "relu1", "conv1", tops="conv1")
    + layer("Pooling", "pool1", "conv1", "pooling_param { pool: MAX kernel_size: 3 stride: 2 }")
    + conv("branch/a", "pool1", "num_output: 4 kernel_size: 3 pad: 1 group: 4")
    + layer("Eltwise", "sum", "pool1 branch/a")
    + conv("branch/b", "sum", "num_output: 2 kernel_size: 1")
    + layer("Pooling", "branch/c", "sum", "pooling_param { pool: AVE kernel_size: 3 pad: 1 }")
    + layer("Concat", "mixed", "branch/b branch/c")
    + layer("Dropout", "drop", "mixed", "dropout_param { dropout_ratio: 0.4 }", tops="mixed")
    + layer("InnerProduct", "fc", "mixed", "param { lr_mult: 1 } inner_product_param { num_output: 5 }")
    + layer("SoftmaxWithLoss", "loss", "fc label", "include { phase: TRAIN }")
    + layer("Softmax", "prob", "fc", "exclude { phase: TRAIN }"),
    "old_layers": f'input: "data" input_shape {{ {dims(2, 3, 9, 9)} }}\n'
    'layers { name: "c" type: CONVOLUTION bottom: "data" top: "c" blobs_lr: 1 weight_decay: 0 param: "w" param: "b"\n'
    "         convolution_param { num_output: 4 kernel_size: 3 stride: 2 } }\n"
    'layers { name: "r" type: RELU bottom: "c" top: "c" }\n'
    'layers { name: "n" type: LRN bottom: "c" top: "n" lrn_param { local_size: 3 alpha: 0.5 } }\n'
    'layers { name: "p" type: POOLING bottom: "n" top: "p" pooling_param { pool: AVE kernel_size: 3 stride: 2 } }\n'
    'layers { name: "f" type: INNER_PRODUCT bottom: "p" top: "f" inner_product_param { num_output: 3 } }\n'
    'layers { name: "t" type: TANH bottom: "f" top: "f" }\n',
    "convolutions": source("x", 2, 4, 7, 6)
    + source("y", 1, 2, 9)
    + source("z", 1, 2, 4, 4, 3)
    + each(
        "Convolution",
        "convolution",
        "num_output: 2 kernel_h: 1 kernel_w: 3 pad_w: 1 stride_h: 2 stride_w: 1",
        "num_output: 6 kernel_size: 2 kernel_size: 3 dilation: 2 pad: 2 pad: 1 stride: 3 group: 2 engine: CAFFE",
        "num_output: 8 kernel_size: 3 group: 4 stride: 2",
        "num_output: 1 kernel_size: 7 stride: 2",
    )
    + each("Convolution", "convolution", "num_output: 3 kernel_size: 3 stride: 2", bottoms="y")
    + each("Convolution", "convolution", "num_output: 3 kernel_size: 2", bottoms="z")
    + each(
        "Deconvolution",
        "convolution",
        "num_output: 2 kernel_size: 4 stride: 2 pad: 3 group: 2",
        "num_output: 1 kernel_h: 2 kernel_w: 1 dilation: 2 bias_term: false",
    )
    + each("InnerProduct", "inner_product", "num_output: 2 axis: 2", "num_output: 6 axis: -1 transpose: true"),
    "pools": source("x", 1, 2, 8, 6)
    + each(
        "Pooling",
        "pooling",
        "kernel_size: 1 stride: 2",
        "kernel_size: 2",
        "pool: AVE kernel_size: 3 stride: 2",
        "pool: AVE kernel_h: 3 kernel_w: 1 stride_h: 3 stride_w: 2 pad_h: 1 pad_w: 0",
        "pool: AVE global_pooling: true",
        "pool: MAX global_pooling: true",
    )
    + each("SPP", "spp", "pyramid_height: 1", "pyramid_height: 3 pool: AVE"),
    "normalisations": source("x", 2, 3, 4, 2)
    + source("y", 2, 3)
    + source("z", 3, 4)
    + each("BatchNorm", "batch_norm", "use_global_stats: true", "use_global_stats: false")
    + each("BatchNorm", "batch_norm", "", bottoms="y")
    + each(
        "Scale", "scale", "", "axis: 2 bias_term: true", "num_axes: 2 bias_term: true", "num_axes: 0", "num_axes: -1"
    )
    + each("Scale", "scale", "axis: 0", "axis: 0 bias_term: true", bottoms="x y")
    + each("Bias", "bias", "", "axis: -2 num_axes: 2")
    + each("Bias", "bias", "", bottoms="x z")
    + each("LRN", "lrn", "local_size: 3 k: 2 beta: 0.6", "local_size: 3 k: 2 norm_region: WITHIN_CHANNEL")
    + each("MVN", "mvn", "eps: 0.1", "across_channels: true", "normalize_variance: false")
    + each("Softmax", "softmax", "", "axis: -2"),
    "elementwise": source("x", 1, 3, 2, 4)
    + source("y", 1, 3, 2, 4)
    + "".join(layer(kind, kind.lower(), "x") for kind in ("AbsVal", "BNLL", "Sigmoid", "TanH"))
    + each("ReLU", "relu", "negative_slope: 0.1")
    + each("PReLU", "prelu", "", "channel_shared: true")
    + each("ELU", "elu", "", "alpha: 0.3")
    + each("Power", "power", "scale: -2 shift: 1", "power: 0.5 shift: 9", "power: 3", "")
    + each("Exp", "exp", "", "base: 2 scale: 0.5 shift: 1")
    + each("Log", "log", "shift: 9", "base: 10 scale: 2 shift: 19")
    + each("Threshold", "threshold", "threshold: 0.25")
    + each("Eltwise", "eltwise", "operation: PROD", "operation: MAX", "coeff: 2 coeff: -1 coeff: 0.5", bottoms="x y x"),
    "movement": source("x", 2, 6, 3, 4)
    + source("y", 2, 2, 2, 3)
    + layer("Slice", "halves", "x", tops="first second")
    + layer("Slice", "cut", "x", "slice_param { axis: 3 slice_point: 1 slice_point: 3 }", tops="a b c")
    + layer("Silence", "silence", "b", tops="")
    + layer("Split", "split", "y", tops="left right")
    + each("Concat", "concat", "concat_dim: 3", "axis: -1", bottoms="c a x")
    + each("Flatten", "flatten", "", "axis: 2", "axis: 0 end_axis: -3")
    + each("Reshape", "reshape", f"shape {{ {dims(0, -1, 0)} }}", f"shape {{ {dims(2, 3)} }} axis: 1 num_axes: 1")
    + each("Reshape", "reshape", f"shape {{ {dims(-1, 3, 2, 2)} }}", f"shape {{ {dims(1)} }} axis: -1", bottoms="left")
    + each("Crop", "crop", "", "offset: 1", "axis: 1 offset: 3 offset: 0 offset: 1", bottoms="x y")
    + each("Tile", "tile", "tiles: 2", "axis: 3 tiles: 3", bottoms="y")
    + each("Tile", "tile", "axis: 3 tiles: 2", bottoms="a")
    + each(
        "Reduction",
        "reduction",
        "axis: 1",
        "operation: ASUM",
        "operation: SUMSQ axis: 2",
        "operation: MEAN coeff: 3 axis: -1",
    )
    + layer("Threshold", "ties", "x")
    + each("ArgMax", "argmax", "axis: 1", "", bottoms="ties")
    + each("ArgMax", "argmax", "axis: -1 out_max_val: true", "out_max_val: true"),
    "stages": 'state { level: 1 stage: "deploy" }\n'
    + source("x", 1, 2, 3, 3)
    + layer("ReLU", "kept", "x", 'include { stage: "deploy" min_level: 1 } include { phase: TRAIN }')
    + layer("TanH", "too_high", "x", "include { min_level: 2 }")
    + layer("TanH", "other_stage", "x", 'include { phase: TEST not_stage: "deploy" }')
    + layer("TanH", "excluded", "x", "exclude { max_level: 1 }")
    + layer(
        "Convolution",
        "left",
        "x",
        'param { name: "w" } convolution_param { num_output: 1 kernel_size: 2 bias_term: 0 }',
    )
    + layer(
        "Convolution",
        "right",
        "kept",
        'param { name: "w" } convolution_param { num_output: 1 kernel_size: 2 bias_term: 0 }',
    ),
}


def save(path, tensors):
    header, data = {}, b""
    for name, values in tensors.items():
        header[name] = {"dtype": "F32", "shape": values.shape, "data_offsets": [len(data), len(data) + values.nbytes]}
        data += values.astype("<f4").tobytes()
    text = json.dumps(header, separators=(",", ":")).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


def record(name, text):
    random = np.random.RandomState(1)
    prototxt = FIXTURES / f"{name}.prototxt"
    prototxt.write_text(text)
    net = caffe.Net(str(prototxt), caffe.TEST, level=1, stages=["deploy"])
    for each_layer in net.layers:
        for index, blob in enumerate(each_layer.blobs):
            positive = each_layer.type == "BatchNorm" and index > 0
            blob.data[...] = (
                random.uniform(1, 3, blob.data.shape) if positive else random.normal(0, 0.4, blob.data.shape)
            )
    if net.params:
        net.save(str(prototxt.with_suffix(".caffemodel")))
    inputs = {key: random.normal(size=net.blobs[key].data.shape).astype("f") for key in net.inputs}
    outputs = net.forward(**inputs)
    tensors = {f"input{i}": inputs[key] for i, key in enumerate(net.inputs)}
    tensors.update({f"output{i}": outputs[key] for i, key in enumerate(net.outputs)})
    save(prototxt.with_suffix(".safetensors"), tensors)


if __name__ == "__main__":
    FIXTURES.mkdir(exist_ok=True)
    for case in CASES.items():
        record(*case)
