"""Runs both scripts of tools/export on the attention layers that attention_test.cpp declares.

usage, from the project's root: PYTHONPATH=tools/export python tests/exports/make_attention_fixtures.py
"""

from pathlib import Path

import from_keras
import from_pytorch
import keras
import numpy as np
import torch
from keras import layers
from torch import nn

FIXTURES = Path(__file__).parent / "fixtures"

# In each sequence of the batch, the keys to attend to are those whose first feature is positive. The last has none.
random = np.random.default_rng(0)
x = random.normal(size=(3, 5, 12)).astype(np.float32)
x[:, :, 0] = [[1, 1, 1, -1, -1], [-1, 1, -1, 1, 1], [-1] * 5]


class Layers(nn.Module):
    def __init__(self):
        super().__init__()
        self.packed = nn.MultiheadAttention(12, 3, batch_first=True)
        self.causal = nn.MultiheadAttention(12, 4, bias=False, batch_first=True)
        self.cross = nn.MultiheadAttention(12, 2, kdim=7, vdim=7, batch_first=True)
        self.apart = nn.MultiheadAttention(12, 2, kdim=7, vdim=4, batch_first=True)
        self.padded = nn.MultiheadAttention(12, 3, batch_first=True)
        self.weighed = nn.MultiheadAttention(12, 3, batch_first=True)
        self.again = self.packed
        self.last = nn.Identity()

    def forward(self, x):
        context, hidden = x[:, :3, :7], x[:, :, 0] < 0
        y, _ = self.packed(x, x, x)
        self.last(self.again(y, x, x)[0])
        self.causal(x, x, x, attn_mask=torch.ones(5, 5, dtype=torch.bool).triu(1))
        self.cross(x, context, context)
        self.apart(x, context, x[:, 2:, 8:])
        self.padded(x, x.clone(), x, key_padding_mask=hidden, need_weights=False)
        self.weighed(x, x.clone(), x, key_padding_mask=hidden)


torch.manual_seed(0)
model = Layers()
for parameter in model.parameters():  # Biases start at 0.
    nn.init.normal_(parameter, std=0.4)
from_pytorch.save_weights(model, FIXTURES / "pytorch_attention_weights.safetensors")
from_pytorch.save_activations(model, torch.from_numpy(x), FIXTURES / "pytorch_attention_activations.safetensors")
extra_key = nn.ModuleDict({"packed": nn.MultiheadAttention(12, 3, add_bias_kv=True)})
from_pytorch.save_weights(extra_key, FIXTURES / "pytorch_bias_kv_weights.safetensors")

sequence = keras.Input(x.shape[1:])
context, visible = sequence[:, :3, :7], sequence[:, None, :, 0] > 0
inner = keras.Input(x.shape[1:])
nested = keras.Model(inner, layers.MultiHeadAttention(3, 4, name="plain")(inner, inner), name="nested")
outputs = [
    nested(sequence),
    layers.MultiHeadAttention(5, 3, use_bias=False, name="causal")(sequence, sequence, use_causal_mask=True),
    layers.MultiHeadAttention(2, 5, value_dim=3, output_shape=(9,), name="cross")(sequence, context),
    layers.MultiHeadAttention(2, 6, name="apart")(sequence, value=sequence[:, 2:, 8:], key=context),
    layers.GroupQueryAttention(3, 4, 2, name="grouped")(sequence, sequence),
    layers.MultiHeadAttention(3, 4, name="padded")(sequence, sequence, attention_mask=visible),
    layers.MultiHeadAttention(3, 4, dropout=0.1, name="dropping")(sequence, sequence, attention_mask=visible),
]
model = keras.Model(sequence, outputs)
model.set_weights([random.normal(0, 0.4, weight.shape) for weight in model.get_weights()])
from_keras.save_weights(model, FIXTURES / "keras_attention_weights.safetensors")
from_keras.save_activations(model, x, FIXTURES / "keras_attention_activations.safetensors")
