"""Records the recurrent layers that recurrent_test.cpp declares, from PyTorch, Keras 3, Keras 2 and ONNX Runtime.

usage, from the project's root: PYTHONPATH=tools/export python tests/exports/make_recurrent_fixtures.py
"""

from functools import partial
from pathlib import Path

import from_keras
import from_pytorch
import keras
import numpy as np
import onnxruntime
import tf_keras
import torch
from onnx import TensorProto, helper, numpy_helper
from safetensors.numpy import save_file
from torch import nn

FIXTURES = Path(__file__).parent / "fixtures"
UNITS = 3

random = np.random.default_rng(0)
x = random.normal(size=(2, 5, 4)).astype(np.float32)  # The batch, the steps and the features.


def path(source, kind):
    return FIXTURES / f"{source}_recurrent_{kind}.safetensors"


class Layers(nn.Module):
    def __init__(self):
        super().__init__()
        for kind in ("LSTM", "GRU", "RNN"):
            self.add_module(kind.lower(), getattr(nn, kind)(4, UNITS, batch_first=True))
            self.add_module(f"{kind.lower()}_both", getattr(nn, kind)(4, UNITS, batch_first=True, bidirectional=True))
        self.plain = nn.RNN(4, UNITS, nonlinearity="relu", bias=False)
        self.stack = nn.GRU(4, UNITS, num_layers=2, batch_first=True, bidirectional=True)
        self.given = nn.LSTM(4, 2, batch_first=True, bidirectional=True)
        self.last_cell = nn.Identity()
        self.summary = nn.GRU(4, UNITS, batch_first=True, bidirectional=True)
        self.head = nn.Linear(2 * UNITS, 2)
        self.conv = nn.Conv1d(4, 2, 2)
        self.after_conv = nn.LSTM(2, UNITS, batch_first=True)
        self.flat = nn.Linear(4 * UNITS, 2)
        self.image = nn.Conv1d(4, 2, 2)
        self.lstm_cell = nn.LSTMCell(8, 4)
        self.gru_cell = nn.GRUCell(4, 4)
        self.rnn_cell = nn.RNNCell(4, 4)

    def forward(self, x):
        for name in ("lstm", "gru", "rnn", "lstm_both", "gru_both", "rnn_both", "plain", "stack"):
            getattr(self, name)(x)
        h, c = x[:, 0], x[:, 1]
        _, (_, last) = self.given(x, tuple(torch.stack(each.chunk(2, 1)) for each in (h, c)))
        self.last_cell(torch.cat(tuple(last), 1))
        self.head(torch.cat(tuple(self.summary(x)[1]), 1))
        channels_first = x.transpose(1, 2)
        self.flat(self.after_conv(self.conv(channels_first).transpose(1, 2))[0].flatten(1))
        y, _ = self.lstm_cell(self.image(channels_first).flatten(1), (h, c))
        self.rnn_cell(self.gru_cell(y, h), c)


def record_pytorch():
    torch.manual_seed(0)
    model = Layers()
    for parameter in model.parameters():
        nn.init.normal_(parameter, std=0.6)
    from_pytorch.save_weights(model, path("pytorch", "weights"))
    from_pytorch.save_activations(model, torch.from_numpy(x), path("pytorch", "activations"))


def keras_model(version):
    layers, every_step = version.layers, {"units": UNITS, "return_sequences": True}
    before = partial(layers.GRU, reset_after=False)
    cells = {"lstm": layers.LSTM, "gru": layers.GRU, "before": before, "rnn": layers.SimpleRNN}
    sequence = version.Input(x.shape[1:], batch_size=len(x))
    parts = [
        layers.GRU(UNITS, use_bias=False, activation="relu", recurrent_activation="hard_sigmoid", name="plain"),
        layers.LSTM(activation=None, stateful=True, name="stateful", **every_step),
    ]
    for name, cell in cells.items():
        parts += [
            cell(name=name, return_state=True, **every_step),
            cell(name=f"{name}_back", go_backwards=True, **every_step),
            layers.Bidirectional(cell(**every_step), name=f"{name}_both"),
        ]
    model = version.Model(sequence, [first(part(sequence)) for part in parts])
    model.set_weights([random.normal(0, 0.6, weight.shape) for weight in model.get_weights()])
    return model, parts


def first(output):
    return output[0] if isinstance(output, (list, tuple)) else output


def record_keras():
    model, _ = keras_model(keras)
    model(x)  # The stateful layer no longer starts from 0, unless it is reset.
    from_keras.save_weights(model, path("keras", "weights"))
    from_keras.save_activations(model, x, path("keras", "activations"))

    model, parts = keras_model(tf_keras)
    save_file({weight.name: weight.numpy() for weight in model.weights}, path("keras2", "weights"))
    outputs = {part.name: y.numpy() for part, y in zip(parts, model(x), strict=True)}
    outputs = {name: y[:, ::-1].copy() if name.endswith("_back") else y for name, y in outputs.items()}
    save_file({"input": x, **outputs}, path("keras2", "activations"))


def record_onnx():
    weights, activations = {}, {"input": x}
    cells = [("lstm", "LSTM", 4), ("gru", "GRU", 3), ("before", "GRU", 3), ("rnn", "RNN", 1)]
    for cell, op, gates in cells:
        for ending, direction in [("", "forward"), ("_back", "reverse"), ("_both", "bidirectional")]:
            count, rows = 2 if direction == "bidirectional" else 1, gates * UNITS
            shapes = {"W": (count, rows, 4), "R": (count, rows, UNITS), "B": (count, 2 * rows)}
            own = {
                f"{cell}{ending}.{k}": random.normal(0, 0.6, shape).astype(np.float32) for k, shape in shapes.items()
            }
            options = {"linear_before_reset": 1} if cell == "gru" else {}
            node = helper.make_node(op, ["x", *own], ["y"], hidden_size=UNITS, direction=direction, **options)
            ports = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, None)] for name in "xy"]
            graph = helper.make_graph([node], cell, *ports, [numpy_helper.from_array(w, k) for k, w in own.items()])
            model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 22)], ir_version=10)
            (y,) = onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"x": x.transpose(1, 0, 2)})
            activations[cell + ending] = np.ascontiguousarray(y.transpose(2, 0, 1, 3).reshape(*x.shape[:2], -1))
            weights |= own
    save_file(weights, path("onnx", "weights"))
    save_file(activations, path("onnx", "activations"))


record_pytorch()
record_keras()
record_onnx()
