"""Saves a Keras model's weights and activations under the names that `Source::keras` expects."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
from safetensors.numpy import save_file

RECURRENT = (keras.layers.RNN, keras.layers.Bidirectional)


def layers_of(model: keras.Model) -> list[keras.Layer]:
    """Those of nested models too, such as a pretrained base."""
    layers = [leaf for part in model.layers for leaf in (layers_of(part) if hasattr(part, "layers") else [part])]
    if len({layer.name for layer in layers}) < len(set(layers)):
        raise ValueError("two layers have the same name, and one's tensors would replace the other's")
    return layers


def as_array(tensor: Any) -> np.ndarray:
    """safetensors takes an array's memory as it lies, so it must be in row-major order."""
    return np.ascontiguousarray(keras.ops.convert_to_numpy(tensor))


def weights_of(layer: keras.Layer) -> dict[str, np.ndarray]:
    """Where names repeat, as MultiHeadAttention's four kernels do, each also has those of the layers that it is in."""
    names = [w.name for w in layer.weights]
    if len(set(names)) < len(names):
        names = [f"/{w.path}".split(f"/{layer.name}/", 1)[-1].lstrip("/") for w in layer.weights]
    if len(set(names)) < len(names):
        raise ValueError(f"two weights of {layer.name} have the same name, and one would replace the other")
    return {f"{layer.name}/{name}": as_array(w) for name, w in zip(names, layer.weights, strict=True)}


def save_weights(model: keras.Model, path: str | Path) -> None:
    save_file({name: array for layer in layers_of(model) for name, array in weights_of(layer).items()}, path)


def sequence_of(layer: keras.Layer, output: Any) -> Any:
    """A recurrent layer's output without its states, and with each step at the time of its input."""
    output = output[0] if layer.return_state else output
    is_reversed = layer.return_sequences and getattr(layer, "go_backwards", False)
    return keras.ops.flip(output, 1) if is_reversed else output


def save_activations(model: keras.Model, x: Any, path: str | Path) -> None:
    """For `compare`: the inputs, and each layer's output. A layer that runs twice keeps its first. Resets any state."""
    saved = {f"input{i or ''}": as_array(each) for i, each in enumerate(x if isinstance(x, (list, tuple)) else [x])}

    def recorded(layer: keras.Layer, call: Callable[..., Any]) -> Callable[..., Any]:
        def record(*args: Any, **kwargs: Any) -> Any:
            output = call(*args, **kwargs)
            result = sequence_of(layer, output) if isinstance(layer, RECURRENT) else output
            if keras.ops.is_tensor(result):
                saved.setdefault(layer.name, as_array(result))
            return output

        return record

    calls = {layer: layer.call for layer in layers_of(model)}
    try:
        for layer, call in calls.items():
            layer.call = recorded(layer, call)
            if isinstance(layer, RECURRENT) and layer.stateful:
                layer.reset_state()
        model(x, training=False)
    finally:
        for layer, call in calls.items():
            layer.call = call
    save_file(saved, path)
