"""Compares random Einstein sums, and random spellings of attention and of its near misses, with ONNX Runtime:

random_products.py INTERPRET FOLDER FIRST_SEED COUNT
"""

import math
import random
import sys

import numpy as np
from graphs import Graph
from random_graphs import compare, regrouped


def scrambled(r, g, x, shape):
    """The same extents, with the elements in another order."""
    parts = regrouped(r, shape)
    order = r.sample(range(len(parts)), len(parts))
    return g.Reshape(g.Transpose(g.Reshape(x, parts), perm=order), shape)


def operand(r, g, shape):
    """A tensor of this shape, which may come from a constant, a slice, a transposition or a broadcast."""
    way = r.choice(["input", "input", "constant", "turned", "turned", "sliced", "repeated", "scrambled", "scaled"])
    if way in ("input", "constant") or len(shape) == 0:
        return g.constant(g.values(*shape)) if way == "constant" else g.input(*shape)
    axis = r.randrange(len(shape))
    if way == "turned":
        order = r.sample(range(len(shape)), len(shape))
        return g.Transpose(operand(r, g, [shape[i] for i in order]), perm=np.argsort(order).tolist())
    if way == "sliced":
        first, step = r.randint(0, 2), r.randint(1, 2)
        end = first + step * shape[axis]
        whole = operand(r, g, [*shape[:axis], end + r.randint(0, 1), *shape[axis + 1 :]])
        return g.Slice(whole, [first], [end], [axis], [step])
    if way == "repeated":
        copies = r.choice([n for n in range(1, 5) if shape[axis] % n == 0])
        before, after = [*shape[:axis], shape[axis] // copies], shape[axis + 1 :]
        return g.Reshape(
            g.Expand(g.Unsqueeze(operand(r, g, before + after), [axis + 1]), [*before, copies, *after]), shape
        )
    return g.Mul(operand(r, g, shape), 0.7) if way == "scaled" else scrambled(r, g, operand(r, g, shape), shape)


def einstein_sum(r, g):
    extents = {letter: r.randint(1, 3) for letter in "abcde"}
    terms = ["".join(r.sample("abcde", r.randint(1, 4))) for _ in range(r.randint(1, 3))]
    used = sorted(set("".join(terms)))
    result = "->" + "".join(r.sample(used, r.randint(0, len(used)))) if r.random() < 0.8 else ""
    return g.Einsum(*(operand(r, g, [extents[x] for x in term]) for term in terms), equation=",".join(terms) + result)


def masked(r, g, scores, shape):
    own = [extent if r.random() < 0.6 else 1 for extent in shape][r.randrange(len(shape)) :]
    value = r.choice([-math.inf, -math.inf, float(np.finfo(np.float32).min), -3.0, 0.0])
    causal = np.tri(*shape[-2:], r.randint(-1, 2), dtype=bool)
    allowed = g.Greater(operand(r, g, own), -1.0)
    allowed = r.choice([allowed, g.Not(allowed), g.And(allowed, causal), g.Or(allowed, ~causal), causal, causal])
    return r.choice(
        [
            g.Where(allowed, scores, value),
            g.Where(g.Not(allowed), value, scores),
            g.Add(g.Where(allowed, 0.0, value), scores),
            g.Add(scores, g.Add(g.Where(causal, 0.0, value), operand(r, g, own))),
            g.Sub(scores, operand(r, g, own)),
            g.Mul(scores, r.choice([0.5, 0.25, -1.0])),
        ]
    )


def attention(r, g):
    batch = [r.choice([1, 2, 4]) for _ in range(r.randint(0, 3))]
    queries, keys, width, features = (r.randint(1, 4) for _ in range(4))
    shape = [*batch, queries, keys]

    def heads_last(positions, each):
        if not batch or r.random() < 0.4:
            return operand(r, g, [*batch, positions, each])
        x = g.Reshape(operand(r, g, [*batch[:-1], positions, batch[-1] * each]), [*batch[:-1], positions, -1, each])
        return g.Transpose(x, perm=[*range(len(batch) - 1), len(batch), len(batch) - 1, len(batch) + 1])

    x = g.Einsum(heads_last(queries, width), heads_last(keys, width), equation="...qd,...kd->...qk")
    for _ in range(r.randint(0, 3)):
        x = masked(r, g, x, shape) if r.random() < 0.9 else scrambled(r, g, x, shape)
    x = g.Softmax(x, axis=-1 if r.random() < 0.9 else r.randrange(len(shape)))
    x = g.Where(g.IsNaN(x), 0.0, x) if r.random() < 0.5 else x
    x = scrambled(r, g, x, shape) if r.random() < 0.1 else x
    y = g.MatMul(x, heads_last(keys, features))
    return scrambled(r, g, y, [*batch, queries, features]) if r.random() < 0.5 else y


def rearranged_image(r, g):
    """Pixels become tokens, or the other way round."""
    shape = [r.choice([1, 2]), r.choice([2, 3, 4]), r.choice([1, 2, 4]), r.choice([2, 4])]
    x = g.MaxPool(g.input(*shape), kernel_shape=[1, 1])
    x = scrambled(r, g, x, shape) if r.random() < 0.5 else x
    x = g.Relu(g.Transpose(g.Reshape(x, [*shape[:2], -1]), perm=[0, 2, 1]))
    x = g.Reshape(g.Transpose(x, perm=[0, 2, 1]), shape)
    return scrambled(r, g, x, shape) if r.random() < 0.5 else x


def random_product(seed):
    r, g = random.Random(seed), Graph(19, seed)
    g.input(1)  # All the others may be constants.
    return g, g.model([r.choice([einstein_sum, attention, attention, attention, rearranged_image])(r, g)])


if __name__ == "__main__":
    compare(random_product, *sys.argv[1:])
