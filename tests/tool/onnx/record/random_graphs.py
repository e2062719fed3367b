"""Compares random graphs with ONNX Runtime: random_graphs.py INTERPRET FOLDER FIRST_SEED COUNT"""

import random
import subprocess
import sys
from pathlib import Path

import numpy as np
from graphs import Graph
from records import save


def window(r, extents, pool):
    kernel = [r.randint(1, min(3, extent)) for extent in extents]
    options = {"kernel_shape": kernel, "strides": [r.randint(1, k) for k in kernel]}
    if r.random() < 0.3:
        return options | {"auto_pad": r.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])}
    pads = [r.randrange(k) for k in kernel]
    return (
        options | {"pads": pads * 2, "ceil_mode": r.randint(0, 1)}
        if pool
        else options | {"pads": pads + [r.randrange(k) for k in kernel]}
    )


def regrouped(r, shape):
    factors = [p for extent in shape for p in ([2, extent // 2] if extent % 2 == 0 else [extent])]
    cuts = sorted(r.randint(0, len(factors)) for _ in range(r.randint(1, 4)))
    return [int(np.prod(factors[a:b])) for a, b in zip([0, *cuts], [*cuts, len(factors)], strict=True)]


def add_node(g, r, x, shape, earlier):
    rank, axis = len(shape), r.randrange(len(shape))
    like = g.values(*[extent if r.random() < 0.4 else 1 for extent in shape[r.randrange(rank) :]])
    other = r.choice([name for name, extents in earlier.items() if len(extents) <= rank] + [like])
    ways = [
        lambda: g.Transpose(x, perm=r.sample(range(rank), rank)),
        lambda: g.Transpose(x, perm=r.choice([[0, rank - 1, *range(1, rank - 1)], [0, *range(2, rank), 1]])),
        lambda: g.Reshape(x, regrouped(r, shape)),
        lambda: g.Unsqueeze(x, [axis]),
        lambda: g.Squeeze(x, [axis]),
        lambda: g.Flatten(x, axis=axis),
        lambda: getattr(g, r.choice(["Add", "Mul", "Sub", "Max"]))(*r.sample([x, like], 2)),
        lambda: getattr(g, r.choice(["Add", "Mul", "Sub"]))(*r.sample([x, other], 2)),
        lambda: g.Add(g.Mul(x, like), like),
        lambda: g.Concat(x, other, axis=axis),
        lambda: g.Tanh(x),
        lambda: g.PRelu(x, like),
        lambda: g.Softmax(x, axis=axis),
        lambda: g.ReduceMean(x, r.sample(range(rank), r.randint(1, rank - 1)), keepdims=r.randint(0, 1)),
        lambda: g.Slice(x, [r.randint(-4, 3)], [r.choice([99, -99, -1, 2])], [axis], [r.choice([1, 1, 2, -1])]),
        lambda: g.Gather(x, r.choice([0, -1, [0, -1, 0]]), axis=axis),
        lambda: g.Pad(x, [r.choice([0, 0, 1]) for _ in range(2 * rank)], mode=r.choice(["constant", "edge"])),
        lambda: g.Tile(x, [2 if i == axis else 1 for i in range(rank)]),
        lambda: g.Add(g.MatMul(x, g.values(shape[-1], 3)), g.values(3)),
        lambda: g.MatMul(x, other),
        lambda: g.LayerNormalization(x, g.values(*shape[axis:]), g.values(*shape[axis:]), axis=axis, epsilon=0.1),
        lambda: g.BatchNormalization(x, *(g.values(shape[1], low=0.5) for _ in range(4))),
        lambda: g.InstanceNormalization(x, g.values(shape[1]), g.values(shape[1]), epsilon=0.1),
        lambda: g.GlobalAveragePool(x),
        lambda: g.DepthToSpace(x, blocksize=2, mode=r.choice(["DCR", "CRD"])),
        lambda: g.MaxPool(x, **window(r, shape[2:], True)),
        lambda: g.AveragePool(x, **window(r, shape[2:], True), count_include_pad=r.randint(0, 1)),
        *[lambda: g.Conv(x, g.values(4, shape[1], *(w := window(r, shape[2:], False))["kernel_shape"]) / 3, **w)] * 3,
        lambda: g.ConvTranspose(x, g.values(shape[1], 2, *(w := window(r, shape[2:], False))["kernel_shape"]), **w),
        lambda: g.Resize(x, "", [1.0, 1.0] + [r.choice([0.5, 1.5, 2.0]) for _ in shape[2:]], mode="linear"),
    ]
    return r.choice(ways)()


def random_graph(seed):
    r, g = random.Random(seed), Graph(19, seed)
    start = [r.choice([1, 1, 2]), *(r.choice([1, 3, 4, 4, 6]) for _ in range(r.choice([2, 3, 3, 3, 4])))]
    shapes = {g.input(*start): tuple(start)}
    for _ in range(14):
        x = r.choice(list(shapes)[-2:])
        sizes = len(g.nodes), len(g.initializers)
        try:
            y = add_node(g, r, x, shapes[x], shapes)
            value = g.answer(g.model([y]))[0]
            if not (0 < value.size < 3000 and 0 < value.ndim < 6 and np.abs(value).max() < 100):
                raise ValueError(y)
            shapes[y] = value.shape
        except Exception:  # Most nodes do not fit their input.
            del g.nodes[sizes[0] :], g.initializers[sizes[1] :]
    return g, g.model(list(shapes)[-3:])


def compare(make, interpret, folder, first, count):
    """`make` gives a graph and its model for a seed."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(int(first), int(first) + int(count)):
        g, model = make(seed)
        save(folder / str(seed), model.SerializeToString(), list(g.inputs.values()), g.answer(model))
    sys.exit(subprocess.run([interpret, *sorted(folder.glob("*.onnx"))], check=False).returncode)


if __name__ == "__main__":
    compare(random_graph, *sys.argv[1:])
