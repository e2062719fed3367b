"""Records Einstein sums, the Attention operator and near misses of attention. From ONNX Runtime 1.32."""

import numpy as np
from graphs import record


def einstein_sums(g):
    a, b, square = g.input(2, 3, 4), g.input(2, 5, 4), g.input(3, 3, 2)
    whole = g.input(2, 3, dtype=np.int32)
    return [
        g.Einsum(a, b, equation="bqd,bkd->kbq"),
        g.Einsum(a, g.input(1, 4, 2), equation="...ij, ...jk"),
        g.Einsum(a, b, g.input(5, 2), equation="bqd,bkd,kz->bqz"),
        g.Einsum(a, equation="ijk->ki"),
        g.Einsum(square, equation="iij->ji"),
        g.Einsum(a, a, equation="ijk,ijk->"),
        g.Einsum(a, b, equation="bqd,bkd->bqkd"),
        g.Einsum(whole, g.Mul(whole, np.int32(4001)), equation="ij,kj->ik"),
    ]


def einsum_dense(g):
    """As Keras's EinsumDense."""
    heads = g.Add(g.Einsum(g.input(2, 3, 4), g.values(4, 2, 5), equation="abc,cde->abde"), g.values(2, 5))
    return [g.Add(g.Einsum(heads, g.values(2, 5, 3), equation="abcd,cde->abe"), g.values(3))]


def batched_products(g):
    a, b = g.input(2, 3, 4), g.input(2, 4, 5)
    return [
        g.MatMul(a, b),
        g.MatMul(a, g.Transpose(a, perm=[0, 2, 1])),
        g.MatMul(g.input(3, 1, 2, 4), b),
        g.MatMul(g.input(4), b),
        g.Add(g.MatMul(g.values(2, 3, 2), g.values(2, 2, 4)), a),
    ]


def attention_operator(g):
    q, k, v = g.input(2, 3, 8), g.input(2, 3, 4), g.input(2, 3, 6)
    heads = {"q_num_heads": 4, "kv_num_heads": 2}
    allowed = g.And(g.Greater(g.input(3, 3), -1.0), np.array([[True], [False], [True]]))
    past = g.input(2, 2, 2, 2), g.input(2, 2, 2, 3)
    return [
        g.Attention(q, k, v, allowed, scale=0.4, **heads),
        *g.Attention(q, k, v, "", *past, is_causal=1, outputs=3, **heads),
        g.Attention(g.input(1, 2, 3, 4), g.input(1, 2, 5, 4), g.input(1, 2, 5, 2), g.input(2, 3, 5)),
    ]


def almost_attention(g):
    """As the layer, each would be wrong, or would be worked out twice."""
    q, k, v = (g.input(2, 4, 4) for _ in range(3))
    allowed = g.Greater(g.input(4, 4), 0.0)

    def scores():
        return g.MatMul(q, g.Transpose(k, perm=[0, 2, 1]))

    read_twice, unguarded = g.Softmax(scores()), g.Softmax(scores())
    weights = [
        read_twice,
        g.Softmax(scores(), axis=1),
        g.Transpose(g.Softmax(scores()), perm=[0, 2, 1]),
        g.Softmax(g.Mul(scores(), g.input(2, 1, 1))),
        g.Softmax(g.Tanh(scores())),
        g.Softmax(g.Reshape(g.Transpose(scores(), perm=[1, 0, 2]), [2, 4, 4])),
        g.Softmax(g.Where(allowed, g.Add(scores(), g.input(4, 4)), -2.0)),
        g.Where(allowed, 0.0, unguarded),
        g.Mul(g.Softmax(scores()), g.input(4, 4)),
    ]
    return [read_twice, *(g.MatMul(each, v) for each in weights)]


def almost_causal(g):
    """Each is attention, but with a mask that no causal rule gives."""
    q, k, v = (g.input(2, 4, 4) for _ in range(3))
    lower = np.tri(4, dtype=bool)
    holed = lower.copy()
    holed[3, 1] = False
    lowest = np.finfo(np.float32).min
    no_keys = g.Where(g.Greater(g.input(2, 1, 4), 3.0), 0.0, lowest)
    maskings = [
        lambda x: g.Where(holed, x, -np.inf),
        lambda x: g.Where(lower.T, x, -np.inf),
        lambda x: g.Where(np.tri(4, k=-1, dtype=bool), x, -np.inf),
        lambda x: g.Where(lower, x, -3.0),
        lambda x: g.Add(x, np.where(lower, np.eye(4), -np.inf).astype(np.float32)),
        lambda x: g.Where(lower, g.Add(x, no_keys), lowest),
    ]
    return [g.MatMul(g.Softmax(mask(g.MatMul(q, k))), v) for mask in maskings]


def shifted_scores(g):
    q, k, v = (g.input(2, 4, 4) for _ in range(3))
    along_keys, along_queries = g.MatMul(q, k), g.MatMul(k, q)
    return [
        g.MatMul(g.Softmax(g.Sub(along_keys, g.ReduceMax(along_keys, [-1]))), v),
        g.Softmax(g.Sub(along_queries, g.ReduceMax(along_queries, [1]))),
    ]


def idle_masks(g):
    q, k, v = (g.input(2, 4, 4) for _ in range(3))
    scores = g.Where(np.ones((4, 4), bool), g.Add(g.MatMul(q, k), np.zeros((2, 1, 4), np.float32)), -np.inf)
    return [g.MatMul(g.Softmax(scores), v)]


def hidden_nan_keys(g):
    """A selection hides the keys that are NaN, beside a bias or by a constant."""
    q, k, v = (g.input(2, 4, 4) for _ in range(3))
    bias = g.input(4, 4)
    signs = np.array([1, -1, 1, -1], np.float32)
    spoilt = g.Sqrt(g.Mul(g.Abs(k), signs))
    finite = g.Not(g.IsNaN(spoilt))
    maskings = [
        lambda x: g.Where(finite, g.Add(x, bias), -np.inf),
        lambda x: g.Add(g.Where(finite, x, np.finfo(np.float32).min), bias),
        lambda x: g.Where(signs > 0, x, -np.inf),
    ]
    return [g.MatMul(g.Softmax(mask(g.MatMul(q, spoilt))), v) for mask in maskings]


if __name__ == "__main__":
    record(23, einstein_sums, einsum_dense, batched_products)
    record(23, attention_operator, almost_attention, almost_causal, shifted_scores, idle_masks, hidden_nan_keys)
