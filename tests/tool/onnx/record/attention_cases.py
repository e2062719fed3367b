"""Attention, in each of the ways that PyTorch, Hugging Face and timm write it. From transformers 5 and timm 1."""

import math

import timm
import torch
import transformers
from pytorch_cases import case
from torch import nn
from torch.nn import functional as fn

TOKENS = (2, 5, 8)
PAIRS = (5, 5)
KEYS = (2, 5)


def projections(keys=8):
    return {"q": nn.Linear(8, 8), "k": nn.Linear(8, keys), "v": nn.Linear(8, keys), "out": nn.Linear(8, 8)}


def heads(m, x, width=4):
    return [part(x).unflatten(-1, (-1, width)).transpose(1, 2) for part in (m.q, m.k, m.v)]


def merged(m, y):
    return m.out(y.transpose(1, 2).flatten(2))


def hides_a_row(x):
    """True where a query may attend. The second may attend to nothing."""
    return (x > -1) & (torch.arange(5) != 1)[:, None]


def padding(x):
    """True for the keys to hide, which the first never is."""
    return (x > 0.5) & (torch.arange(5) > 0)


def self_attention(m, x):
    return merged(m, fn.scaled_dot_product_attention(*heads(m, x)))


case(TOKENS, name="sdpa_plain", **projections())(self_attention)


@case(TOKENS, **projections())
def sdpa_causal(m, x):
    return merged(m, fn.scaled_dot_product_attention(*heads(m, x), is_causal=True, scale=0.3))


@case(TOKENS, PAIRS, **projections())
def sdpa_bool_mask(m, x, mask):
    return merged(m, fn.scaled_dot_product_attention(*heads(m, x), hides_a_row(mask)))


@case(TOKENS, (1, 2, *PAIRS), **projections())
def sdpa_float_mask(m, x, mask):
    return merged(m, fn.scaled_dot_product_attention(*heads(m, x), mask))


@case(TOKENS, opsets=(), **projections(4))  # The TorchScript exporter cannot write it.
def sdpa_grouped(m, x):
    return merged(m, fn.scaled_dot_product_attention(*heads(m, x, 2), is_causal=True, enable_gqa=True))


@case(TOKENS, KEYS, attention=nn.MultiheadAttention(8, 2, batch_first=True))
def mha_padded(m, x, keys):
    return m.attention(x, x, x, key_padding_mask=padding(keys), need_weights=False)[0]


@case((5, 2, 8), KEYS, attention=nn.MultiheadAttention(8, 2))
def mha_both_masks(m, x, keys):
    future = torch.ones(5, 5, dtype=torch.bool).triu(1)
    return m.attention(x, x, x, attn_mask=future, key_padding_mask=padding(keys))[0]


@case((1, 3, 8), (1, 5, 8), attention=nn.MultiheadAttention(8, 2, batch_first=True))
def mha_cross(m, x, memory):
    return m.attention(x, memory, memory)[0]


@case((1, 5, 8), layer=nn.TransformerEncoderLayer(8, 2, 12, activation="gelu", batch_first=True))
def encoder_layer(m, x):
    return m.layer(x)


@case(TOKENS, PAIRS, **projections())
def masked_by_hand(m, x, mask):
    q, k, v = heads(m, x)
    allowed = hides_a_row(mask)
    future = torch.ones(5, 5).triu(1)
    scores = [
        (q @ k.transpose(2, 3) / math.sqrt(4)).masked_fill(~allowed, -math.inf),
        (q * 0.5 @ k.transpose(2, 3)).masked_fill(allowed == 0, -1e9),
        torch.where(allowed, q @ (k * 0.7).transpose(2, 3), torch.finfo().min),
        q @ k.transpose(2, 3) * 0.5 + (1 - allowed.float()) * -100,
        (q @ k.transpose(2, 3) * 0.5).masked_fill(future.bool(), -math.inf),
        q @ k.transpose(2, 3) * 0.5 + torch.full((5, 5), -math.inf).triu(1),
    ]
    return tuple(merged(m, each.softmax(-1) @ v) for each in scores)


@case(TOKENS, **projections())
def by_einsum(m, x):
    q, k, v = (part(x).unflatten(-1, (2, 4)) for part in (m.q, m.k, m.v))
    weights = (torch.einsum("bqhd,bkhd->bhqk", q, k) / 2).softmax(-1)
    return m.out(torch.einsum("bhqk,bkhd->bqhd", weights, v).flatten(2))


@case((1, 2, 4, 6), before=nn.Conv2d(2, 8, 1), after=nn.Conv2d(8, 2, 1), **projections())
def patches_to_tokens(m, x):
    """As MobileViT does it: the pixels at one place in their 2x2 patches attend to each other."""
    x = m.before(x).reshape(16, 2, 3, 2).transpose(1, 2).reshape(1, 8, 6, 4).transpose(1, 3).reshape(4, 6, 8)
    x = self_attention(m, x).reshape(1, 4, 6, 8).transpose(1, 3).reshape(16, 3, 2, 2).transpose(1, 2)
    return m.after(x.reshape(1, 8, 4, 6))


@case((1, 2, 7), conv=nn.Conv1d(2, 8, 3), **projections())
def frames_to_tokens(m, x):
    x = m.conv(x).transpose(1, 2)
    return x + self_attention(m, x)


def vit_block(fused):
    block = timm.models.vision_transformer.Block(8, 2, mlp_ratio=1.5, qkv_bias=True)
    block.attn.fused_attn = fused
    return block


@case((1, 5, 8), blocks=nn.Sequential(vit_block(fused=True), vit_block(fused=False)))
def timm_vit(m, x):
    return m.blocks(x)


@case(
    (2, 4, 4, 8),
    block=timm.models.swin_transformer.SwinTransformerBlock(8, (4, 4), 2, window_size=2, shift_size=1, mlp_ratio=1),
)
def timm_swin(m, x):
    return m.block(x)


def hugging_face(kind, way, **sizes):
    config = transformers.AutoConfig.for_model(kind, vocab_size=4, num_hidden_layers=1, hidden_size=8, **sizes)
    return transformers.AutoModel.from_config(config, attn_implementation=way)


def on_embeddings(m, x, keys):
    return m.model(inputs_embeds=x, attention_mask=(~padding(keys)).long(), use_cache=False).last_hidden_state


SIZES = {
    "bert": {"num_attention_heads": 2, "intermediate_size": 12, "max_position_embeddings": 5},
    "gpt2": {"num_attention_heads": 2, "n_inner": 12, "max_position_embeddings": 5},
    "llama": {"num_attention_heads": 4, "num_key_value_heads": 2, "intermediate_size": 12},
}
for family, sizes in SIZES.items():
    for way in ("eager", "sdpa"):
        case(TOKENS, KEYS, name=f"{family}_{way}", model=hugging_face(family, way, **sizes))(on_embeddings)
