"""ONNX's LSTM, GRU and RNN with each of their options, and models whose state is an input and an output."""

import numpy as np
from graphs import Graph, record
from onnx import helper
from records import FIXTURES, save

GATES = {"LSTM": 4, "GRU": 3, "RNN": 1}
STEPS, BATCH, FEATURES, UNITS = 3, 2, 5, 4


def weights(g, op, directions=1, features=FEATURES):
    rows = GATES[op] * UNITS
    return [g.constant(g.values(directions, *shape) / 2) for shape in [(rows, features), (rows, UNITS), (2 * rows,)]]


def layer(g, op, x, *rest, direction="forward", own=None, **options):
    """Gives all its outputs. `rest` are the inputs after B."""
    own = own or weights(g, op, 2 if direction == "bidirectional" else 1)
    count = 3 if op == "LSTM" else 2
    return getattr(g, op)(x, *own, *rest, outputs=count, direction=direction, hidden_size=UNITS, **options)


def recurrent_directions(g):
    x, results = g.input(STEPS, BATCH, FEATURES), []
    for direction in ("forward", "reverse", "bidirectional"):
        h, c = (g.input(2 if direction == "bidirectional" else 1, BATCH, UNITS) for _ in range(2))
        results += layer(g, "LSTM", x, "", h, c, direction=direction)
        results += layer(g, "RNN", x, "", h, direction=direction)
        for linear in (0, 1):
            results += layer(g, "GRU", x, "", h, direction=direction, linear_before_reset=linear)
    return results


def recurrent_outputs(g):
    """Which outputs are read, and which first states are given, choose the form of the layer."""
    x, state = g.input(STEPS, BATCH, FEATURES), g.input(1, BATCH, UNITS)
    both = {"direction": "bidirectional"}
    only_shape, last = layer(g, "GRU", x)
    return [
        layer(g, "LSTM", x, **both)[1],
        layer(g, "LSTM", x, direction="reverse")[2],
        *layer(g, "GRU", x, **both),
        *layer(g, "RNN", x, direction="reverse"),
        layer(g, "LSTM", x, "", "", state)[0],
        layer(g, "GRU", x, np.full(BATCH, STEPS, np.int32), g.values(1, BATCH, UNITS))[1],
        layer(g, "LSTM", x, "", "", "", np.zeros((1, 3 * UNITS), np.float32))[0],
        layer(g, "GRU", x, own=weights(g, "GRU")[:2])[0],
        g.Expand(last, g.Shape(only_shape)),
    ]


def recurrent_activations(g):
    x = g.input(STEPS, BATCH, FEATURES)
    sixth = {"activation_alpha": [1 / 6, 1.0], "activation_beta": [0.5, 0.0]}
    fifth = {"activation_alpha": [0.2, 0.2], "activation_beta": [0.5, 0.5]}
    return [
        layer(g, "LSTM", x, activations=["HardSigmoid", "Relu", "Relu"] * 2, direction="bidirectional", **fifth)[0],
        layer(g, "GRU", x, activations=["HardSigmoid", "Affine"], **sixth)[0],
        layer(g, "RNN", x, activations=["Sigmoid"])[0],
    ]


def recurrent_twins(g):
    """Two nodes have the same weights, and a third has the name that the library gives to a result of the first."""
    h, own = g.input(2, BATCH, UNITS), weights(g, "GRU", 2)
    twin = {"direction": "bidirectional", "own": own}
    a = layer(g, "GRU", g.input(STEPS, BATCH, FEATURES), "", h, name="tower", **twin)
    b = layer(g, "GRU", g.input(1, BATCH, FEATURES), "", a[1], **twin)
    return [a[0], *b, g.Add(a[1], b[1], name="tower.1")]


def batch_first():
    """ONNX Runtime lacks `layout=1`, so it answers for the same layers between transpositions."""
    ours, theirs = Graph(22), Graph(22)
    results = {ours: [], theirs: []}
    for g in results:
        x = g.input(BATCH, STEPS, FEATURES)
        for op, direction, count in [("LSTM", "bidirectional", 2), ("GRU", "reverse", 1)]:
            first = [g.input(BATCH, count, UNITS) for _ in range(2 if op == "LSTM" else 1)]
            if g is ours:
                results[g] += layer(g, op, x, "", *first, direction=direction, layout=1)
                continue
            turned = [g.Transpose(each, perm=[1, 0, 2]) for each in (x, *first)]
            y, *last = layer(g, op, turned[0], "", *turned[1:], direction=direction)
            results[g] += [g.Transpose(y, perm=[2, 0, 1, 3]), *(g.Transpose(each, perm=[1, 0, 2]) for each in last)]
    model, answers = ours.model(results[ours]), theirs.answer(theirs.model(results[theirs]))
    save(FIXTURES / "opset22_recurrent_batch_first", model.SerializeToString(), list(ours.inputs.values()), answers)


def streaming(steps=50):
    """A causal convolution with its history, an LSTM with both states in one tensor, and a count of the steps."""
    g = Graph(22)
    x, history, memory = g.input(1, 2, 3), g.input(1, 2, 2), g.input(2, 1, UNITS)
    count = g.input(1, dtype=np.int32)
    window = g.Concat(history, x, axis=2)
    features = g.Transpose(g.Conv(window, g.values(FEATURES, 2, 3) / 4), perm=[2, 0, 1])
    y, h, c = layer(g, "LSTM", features, "", *g.Split(memory, outputs=2, num_outputs=2))
    results = {
        "y": g.Squeeze(y, [1]),
        "so_far": count,
        "next_history": g.Slice(window, [3], [5], [2]),
        "next_memory": g.Concat(h, c, axis=0),
        "next_count": g.Add(count, np.ones(1, np.int32)),
    }
    g.nodes += [helper.make_node("Identity", [value], [name]) for name, value in results.items()]
    model, inputs, outputs = g.model(results), [], []
    state = [np.zeros_like(g.inputs[name]) for name in (history, memory, count)]
    for _ in range(steps):
        inputs.append(g.values(1, 2, 3))
        g.inputs = dict(zip(g.inputs, [inputs[-1], *state], strict=True))
        y, so_far, *state = g.answer(model)
        outputs.append((y, so_far))
    stacked = [np.concatenate(each) for each in zip(*outputs, strict=True)]
    (FIXTURES / "state").mkdir(exist_ok=True)
    save(FIXTURES / "state/streaming", model.SerializeToString(), [np.concatenate(inputs)], stacked, steps)


if __name__ == "__main__":
    record(22, recurrent_directions, recurrent_outputs, recurrent_activations, recurrent_twins)
    batch_first()
    streaming()
