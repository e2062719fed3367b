"""Exports transformers from timm and Hugging Face to ONNX, with fixed shapes: from_transformers.py FOLDER...

Each folder is named after its model. constshape imports model.onnx, which is the hub's own file or that of PyTorch's
default exporter. The other files spell the same model in ways that a peer may run faster.
"""

import sys
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path

import numpy as np
import onnx
import timm
import torch
from export_zoo import condition
from huggingface_hub import hf_hub_download
from onnxruntime.tools.onnx_model_utils import fix_output_shapes, make_input_shape_fixed
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoModel, AutoTokenizer, WhisperFeatureExtractor

# Of 90 to 120 tokens each.
TEXTS = [
    "The ferry left the harbour an hour late, because fog had settled over the estuary during the night and the pilot "
    "would not sail until he could see the second buoy. Most of the passengers waited in the café, where a radio read "
    "out the shipping forecast. A few stood on deck with their collars turned up, watching cormorants dive between the "
    "fishing boats. By noon the sky had cleared, and the island lay ahead of them, green and low, with its lighthouse "
    "at the northern end.",
    "To replace the battery, first switch the sensor off and unplug its cable. Remove the four screws on the back, and "
    "lift the cover without pulling on the ribbon that joins it to the board. The old cell slides out towards the "
    "antenna. Check that the new one is rated for 3.6 volts, press it in until it clicks, and close the case. If the "
    "amber light still blinks after thirty seconds, hold the reset button down, or call your supplier.",
    "Bread needs only flour, water, salt and time. Yeast feeds on the sugars that enzymes release from starch, and the "
    "gas that it gives off is trapped by a web of gluten. Why, then, do two loaves from one recipe differ so much? "
    "Temperature is the usual answer: a dough that rises overnight in a cold larder develops acids and aromas that a "
    "warm kitchen never gives it. Bakers say that you should watch the dough, and not the clock.",
]
SAMPLES = len(TEXTS)

Inputs = dict[str, torch.Tensor]
Example = tuple[torch.nn.Module, Inputs]


class LastHiddenState(torch.nn.Module):
    """A Hugging Face model that takes its inputs in order, and gives one tensor."""

    def __init__(self, model: torch.nn.Module, names: list[str], **constants: torch.Tensor) -> None:
        super().__init__()
        self.model, self.names, self.constants = model, names, constants

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(self.names, inputs, strict=True)), **self.constants).last_hidden_state


def from_timm(name: str, size: int) -> Example:
    torch.manual_seed(0)
    model = timm.create_model(name)
    for key, parameter in model.named_parameters():  # These start too near to 0 or 1 to show a mistake.
        if "norm" in key or key.endswith(("cls_token", "pos_embed", "bias_table")):
            parameter.data += 0.2 * torch.randn_like(parameter)
    model, x = condition(model, (3, size, size))
    return model, {"image": torch.randn(SAMPLES, *x.shape[1:])}


def babble(random: np.random.Generator, rate: int, seconds: float) -> np.ndarray:
    """Like speech in a quiet room: vowels with a falling pitch and three formants, between hisses and pauses."""
    sounds: list[np.ndarray] = []
    while sum(map(len, sounds)) < seconds * rate:
        length = int(random.uniform(0.1, 0.3) * rate)
        pitch = random.uniform(100, 160) * np.linspace(1.05, 0.95, length)
        harmonics = np.arange(1, 40)[:, np.newaxis] * pitch
        formants = random.uniform([300, 900, 2400], [800, 2200, 3000])
        gains = sum(1 / (1 + ((harmonics - formant) / 90) ** 2) for formant in formants) * pitch / harmonics
        vowel = (gains * np.sin(2 * np.pi * harmonics.cumsum(axis=1) / rate)).sum(axis=0)
        hiss = np.diff(random.normal(0, 0.01, rate // 16))
        sounds += [hiss, 0.3 * vowel * np.hanning(length), np.zeros(int(random.exponential(0.05) * rate))]
    sound = np.concatenate(sounds)
    return sound + random.normal(0, 3e-4, sound.size)


def whisper_tiny_encoder() -> Example:
    name, random = "openai/whisper-tiny", np.random.default_rng(0)
    log_mel = WhisperFeatureExtractor.from_pretrained(name)
    sounds = [babble(random, log_mel.sampling_rate, seconds) for seconds in np.linspace(29, 8, SAMPLES)]
    inputs = dict(log_mel(sounds, sampling_rate=log_mel.sampling_rate, return_tensors="pt"))
    return LastHiddenState(AutoModel.from_pretrained(name).encoder, list(inputs)), inputs


def minilm() -> Example:
    name = "sentence-transformers/all-MiniLM-L6-v2"
    tokens = AutoTokenizer.from_pretrained(name)(TEXTS, padding="max_length", max_length=128, return_tensors="pt")
    inputs = {key: tokens[key] for key in ("input_ids", "attention_mask", "token_type_ids")}
    return LastHiddenState(AutoModel.from_pretrained(name), list(inputs)), inputs


def distilgpt2() -> Example:
    name = "distilbert/distilgpt2"
    tokens = AutoTokenizer.from_pretrained(name)(TEXTS, truncation=True, max_length=64, return_tensors="pt")
    inputs = {"input_ids": tokens["input_ids"]}
    model = AutoModel.from_pretrained(name, use_cache=False)
    # With no mask it looks for packed sequences, in a way that TorchScript cannot export.
    return LastHiddenState(model, list(inputs), attention_mask=tokens["attention_mask"][:1]), inputs


# With the family whose patterns ONNX Runtime's optimiser for transformers should look for.
MODELS: dict[str, tuple[Callable[[], Example], str]] = {
    "vit_tiny": (partial(from_timm, "vit_tiny_patch16_224", 224), "vit"),
    "mobilevit_xxs": (partial(from_timm, "mobilevit_xxs", 256), "vit"),
    "swin_tiny": (partial(from_timm, "swin_tiny_patch4_window7_224", 224), "swin"),
    "whisper_tiny_encoder": (whisper_tiny_encoder, "bart"),
    "minilm": (minilm, "bert"),
    "distilgpt2": (distilgpt2, "gpt2"),
}
HUB_FILES = {"minilm": ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx")}


def copy_with_fixed_shapes(source: str, inputs: Inputs, target: Path) -> None:
    model = onnx.load(source)
    for name, x in inputs.items():
        make_input_shape_fixed(model.graph, name, [1, *x.shape[1:]])
    fix_output_shapes(model)
    onnx.save(model, target)


def exact_outputs(model: torch.nn.Module, inputs: Inputs) -> np.ndarray:
    """In float64, since on a short clip PyTorch's own rounding in float32 moves Whisper's outputs by 6e-4."""
    exact = deepcopy(model).double()
    samples = zip(*((x.double() if x.is_floating_point() else x).split(1) for x in inputs.values()), strict=True)
    with torch.no_grad():
        return torch.cat([exact(*sample) for sample in samples]).float().numpy()


def export(folder: Path) -> None:
    make, family = MODELS[folder.name]
    model, inputs = make()
    np.save(folder / "expected.npy", exact_outputs(model.eval(), inputs))
    for place, x in enumerate(inputs.values()):
        np.save(folder / (f"input_{place}.npy" if place else "input.npy"), x.numpy())

    first = tuple(x[:1] for x in inputs.values())
    write = partial(torch.onnx.export, model, first, input_names=list(inputs), external_data=False, verbose=False)
    if hub_file := HUB_FILES.get(folder.name):
        copy_with_fixed_shapes(hf_hub_download(*hub_file), inputs, folder / "model.onnx")
    write(folder / ("dynamo.onnx" if hub_file else "model.onnx"))
    write(folder / "opset23.onnx", opset_version=23)
    write(folder / "torchscript.onnx", opset_version=17, dynamo=False)
    fused = optimize_model(str(folder / ("model.onnx" if hub_file else "torchscript.onnx")), family, opt_level=0)
    fused.save_model_to_file(str(folder / "fused.onnx"))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        export(Path(argument))
