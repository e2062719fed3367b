"""Records the cases of sequences.hpp. It needs PyTorch, Transformers, Keras and ONNX Runtime."""

from typing import Any

import keras
import numpy as np
import onnxruntime
import torch
from onnx import helper
from recorder import save, values
from torch import nn
from transformers.models.llama import modeling_llama


def indices(name: str, shape: tuple[int, ...], low: int, end: int) -> np.ndarray:
    return np.floor(low + (values(name, shape) + 1) / 2 * (end - low)).astype(np.int64)


def filled(**layers: nn.Module) -> dict[str, np.ndarray]:
    weights = {key: tensor.numpy() for key, tensor in nn.ModuleDict(layers).state_dict().items()}
    for key, tensor in weights.items():
        tensor[...] = values(key, tensor.shape)
    return weights


@torch.no_grad()
def from_pytorch() -> None:
    words, places = nn.Embedding(11, 20), nn.Embedding(7, 20)
    weights = filled(words=words, places=places)
    ids = indices("ids", (2, 5), 0, 11)
    rows = words(torch.from_numpy(ids)) + places(torch.arange(5))
    save("pytorch_embeddings", [ids.astype(np.float32)], weights, rows.numpy())

    norms = {"last": nn.RMSNorm(20, 0.1), "both": nn.RMSNorm((3, 20), 1e-6), "bare": nn.RMSNorm(20, None, False)}
    weights = filled(**norms)
    x = values("rms_norms", (2, 3, 20)) + 0.5
    save("pytorch_rms_norms", [x], weights, torch.cat([norm(torch.from_numpy(x)) for norm in norms.values()]).numpy())

    config = modeling_llama.LlamaConfig(hidden_size=48, num_attention_heads=3, rope_theta=500.0)
    x, positions = values("llama_rotary", (2, 5, 48)), indices("positions", (2, 5), 0, 200)
    heads = torch.from_numpy(x).view(2, 5, 3, 16).transpose(1, 2)
    table = modeling_llama.LlamaRotaryEmbedding(config)(heads, torch.from_numpy(positions))
    turned = modeling_llama.apply_rotary_pos_emb(heads, heads, *table)[0].transpose(1, 2).flatten(2)
    save("pytorch_llama_rotary", [x, positions.astype(np.float32)], {}, turned.numpy())


def from_keras() -> None:
    layers = [keras.layers.Embedding(6, 4, name="words"), keras.layers.RMSNormalization(name="rms")]
    model = keras.Sequential([keras.Input((3,), dtype="int32"), *layers])
    weights = {}
    for layer in layers:
        key = f"{layer.name}/{layer.weights[0].name}"
        weights[key] = values(key, layer.weights[0].shape)
        layer.set_weights([weights[key]])
    ids = indices("ids", (2, 3), 0, 6)
    save("keras_embedding_and_rms_norm", [ids.astype(np.float32)], weights, np.asarray(model(ids)))


def run(op: str, *inputs: np.ndarray, **attributes: Any) -> np.ndarray:
    feeds = {f"x{i}": x for i, x in enumerate(inputs)}
    declared = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
        for name, x in feeds.items()
    ]
    node = helper.make_node(op, list(feeds), ["y"], **attributes)
    graph = helper.make_graph([node], op, declared, [helper.make_empty_tensor_value_info("y")])
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 23)])
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, feeds)[0]


def from_onnxruntime() -> None:
    x, picked = values("gather", (2, 5, 12)), np.array([[4, -5, 0], [-1, 2, 2]])
    save("onnxruntime_gather", [x, picked.astype(np.float32)], {}, run("Gather", x, picked, axis=1))

    labels = np.arange(-6, 7)
    hot = run("OneHot", labels, np.array([4]), np.array([0, 1], np.float32))
    save("onnxruntime_one_hot", [labels.astype(np.float32)], {}, hot)

    cases = {"cumsums": values("cumsums", (2, 7, 12)), "integer_cumsums": indices("terms", (2, 9), -99, 99)}
    for name, x in cases.items():
        sums = [run("CumSum", x, np.array(1), exclusive=e, reverse=r) for r in (0, 1) for e in (0, 1)]
        save(f"onnxruntime_{name}", [x.astype(np.float32)], {}, np.concatenate(sums))

    angles = values("angles", (2, 3, 4), 3)
    inputs = [values("partial_rotary", (2, 3, 28)), np.cos(angles), np.sin(angles)]
    turned = [run("RotaryEmbedding", *inputs, num_heads=2, rotary_embedding_dim=8, interleaved=i) for i in (0, 1)]
    save("onnxruntime_partial_rotary", inputs, {}, np.concatenate(turned))


if __name__ == "__main__":
    from_pytorch()
    from_keras()
    from_onnxruntime()
