"""Records models with run-time indices, RMS norms and rotary embeddings. From ONNX Runtime 1.32 and PyTorch 2.16."""

import warnings
from types import SimpleNamespace

import numpy as np
import torch
from from_pytorch import by_dynamo, by_torchscript
from graphs import Graph
from logic_by_hand import given
from onnx import TensorProto
from records import FIXTURES, save
from torch import nn
from transformers.models.gpt_neox import modeling_gpt_neox
from transformers.models.llama import modeling_llama
from transformers.models.t5 import modeling_t5


def gathers(g):
    x, ids = g.input(2, 5, 3, 4), given(g, [[2, -3, 0], [-1, 1, 1]], np.int64)
    image, turned = g.Conv(x, g.values(5, 5, 1, 1)), g.Transpose(ids)
    table = g.constant(g.values(3, 4))
    return [
        *(g.Gather(table, picks) for picks in (ids, turned)),
        *(g.Gather(g.values(*shape), ids) for shape in [(3,), (3, 2, 2)]),
        g.Gather(g.values(2, 3), ids, axis=-1),
        g.Gather(np.int64([7, -8, 9]), ids),
        g.Gather(g.Transpose(image, perm=[2, 0, 3, 1]), turned, axis=2),
        g.Gather(image, given(g, [4, 0], np.int32), axis=1),
        g.Gather(g.Greater(image, 0.0), given(g, -2, np.int64), axis=2),
        g.Gather(table, g.Cast(g.Mul(g.Abs(x), 1.4), to=TensorProto.INT64)),
        g.OneHot(turned, 2, np.float32([0, 1]), axis=1),
        g.CumSum(g.Transpose(image), 1, exclusive=1),
    ]


def elements(g):
    x, ids = g.input(3, 4, 3), given(g, [[[2, -3], [0, -1], [1, 1]], [[-2, 0], [2, 2], [1, -3]]], np.int64)
    return [
        *(g.GatherElements(x, ids, axis=axis) for axis in (0, 1, -1)),
        g.GatherElements(np.int64([[5, 6, 7]]), given(g, [[2, -3]], np.int32), axis=1),
    ]


def tuples(g):
    x, ids = g.input(3, 4, 3, 2), given(g, [[[2, -3], [0, -1]], [[1, 1], [-2, 0]], [[2, 2], [1, -3]]], np.int64)
    rows = g.Slice(ids, [1], [2], [2])
    return [
        *(g.GatherND(x, picks, batch_dims=batch) for picks in (ids, rows) for batch in (0, 1)),
        g.GatherND(g.values(3, 5), rows),
    ]


def rotations(g):
    x, heads, ids = g.input(2, 3, 16), g.input(2, 2, 3, 8), given(g, [[4, 0, 1], [2, 2, 3]], np.int64)
    return [
        g.RotaryEmbedding(x, g.values(5, 4), g.values(5, 4), ids, num_heads=2),
        g.RotaryEmbedding(heads, g.input(2, 3, 2), g.input(2, 3, 2), interleaved=1, rotary_embedding_dim=4),
        g.RMSNormalization(x, g.values(16), epsilon=0.5),
    ]


def almost_rotations(g):
    """The halves of a table differ, or may; the wrong half is negated; the norm is of another tensor."""
    x = g.input(1, 2, 3, 4)
    first, second = g.Split(x, axis=3, num_outputs=2, outputs=2)
    twice = np.tile(g.values(3, 2), 2)
    rotated, backwards = g.Concat(g.Neg(second), first, axis=3), g.Concat(second, g.Neg(first), axis=3)
    root = g.Sqrt(g.Add(g.ReduceMean(g.Mul(x, x), [3]), 0.1))
    return [
        g.Add(g.Mul(x, twice), g.Mul(rotated, g.values(3, 4))),
        g.Add(g.Mul(x, g.input(3, 4)), g.Mul(rotated, twice)),
        g.Add(g.Mul(x, twice), g.Mul(backwards, twice)),
        g.Div(rotated, root),
    ]


class Text(nn.Module):
    """What comes before attention in Llama, in T5 and in GPT-NeoX, which turns half of each head."""

    def __init__(self, takes_positions):
        super().__init__()
        self.takes_positions = takes_positions
        self.words = nn.Embedding(11, 16)
        self.llama, self.t5, self.plain = modeling_llama.LlamaRMSNorm(16), modeling_t5.T5LayerNorm(16), nn.RMSNorm(16)
        self.q, self.k = nn.Linear(16, 16), nn.Linear(16, 16)
        self.table = modeling_llama.LlamaRotaryEmbedding(modeling_llama.LlamaConfig(head_dim=8))
        self.half_table = modeling_llama.LlamaRotaryEmbedding(modeling_llama.LlamaConfig(head_dim=4))

    def forward(self, ids, positions=None):
        x = self.plain(self.t5(self.llama(self.words(ids) * 4)))
        positions = positions if self.takes_positions else torch.arange(5)[None]
        q, k = (layer(x).view(2, 5, 2, 8).transpose(1, 2) for layer in (self.q, self.k))
        q, k = modeling_llama.apply_rotary_pos_emb(q, k, *self.table(x, positions))
        q, k = modeling_gpt_neox.apply_rotary_pos_emb(q, k, *self.half_table(x, positions))
        return q, k


def from_pytorch(name, takes_positions):
    torch.manual_seed(0)
    case = SimpleNamespace(model=Text(takes_positions).eval(), dynamic=False)
    for tensor in case.model.state_dict().values():
        tensor.uniform_(-1, 1)
    inputs = tuple(torch.randint(11, (2, 5)) for _ in range(1 + takes_positions))
    with torch.no_grad():
        record = [x.numpy() for x in inputs], [y.numpy() for y in case.model(*inputs)]
    save(FIXTURES / f"dynamo_{name}", by_dynamo(case, inputs), *record)
    case.model.plain = modeling_llama.LlamaRMSNorm(16)  # The older exporter has no nn.RMSNorm.
    with torch.no_grad():
        case.model.plain.weight.uniform_(-1, 1)
        record = record[0], [y.numpy() for y in case.model(*inputs)]
    save(FIXTURES / f"torchscript17_{name}", by_torchscript(case, inputs, 17), *record)


def main():
    warnings.simplefilter("ignore")
    for write in (gathers, elements, tuples, rotations, almost_rotations):
        g = Graph(23)
        model = g.model(write(g))
        record = list(g.inputs.values()), g.answer(model)
        save(FIXTURES / f"opset23_{write.__name__}", model.SerializeToString(), *record)
    from_pytorch("text", False)
    from_pytorch("text_at_positions", True)


if __name__ == "__main__":
    main()
