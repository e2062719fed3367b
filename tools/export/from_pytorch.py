"""Saves a PyTorch model's weights and activations under the names that `Source::pytorch` expects."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from safetensors.torch import save_file

GIVE_TUPLES = (torch.nn.MultiheadAttention, torch.nn.RNNBase, torch.nn.LSTMCell)


def copy_of(tensor: torch.Tensor) -> torch.Tensor:
    """safetensors refuses shared or strided memory, and a layer that works in place would overwrite its input."""
    return tensor.detach().cpu().clone(memory_format=torch.contiguous_format)


def save_weights(model: torch.nn.Module, path: str | Path) -> None:
    save_file({name: copy_of(tensor) for name, tensor in model.state_dict().items()}, path)


def save_activations(model: torch.nn.Module, x: torch.Tensor | Sequence[torch.Tensor], path: str | Path) -> None:
    """For `compare`: the inputs, and each module's output. One that runs twice keeps its first. Calls `eval()`."""
    inputs = [x] if isinstance(x, torch.Tensor) else x
    saved = {f"input{i or ''}": copy_of(each) for i, each in enumerate(inputs)}

    def record(name: str, module: torch.nn.Module, _inputs: object, output: object) -> None:
        if isinstance(module, GIVE_TUPLES) and isinstance(output, tuple):
            output = output[0]
        if isinstance(module, torch.nn.RNNBase) and module.num_layers > 1:
            name = f"{name}.{module.num_layers - 1}"  # Only the last layer of a stack shows its output.
        if isinstance(output, torch.Tensor):
            saved.setdefault(name, copy_of(output))

    hooks = [module.register_forward_hook(partial(record, name)) for name, module in model.named_modules() if name]
    try:
        with torch.no_grad():
            model.eval()(*inputs)
    finally:
        for hook in hooks:
            hook.remove()
    save_file(saved, path)
