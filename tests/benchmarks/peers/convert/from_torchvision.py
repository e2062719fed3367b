"""Exports torchvision's models, with seeded weights, for both peers: from_torchvision.py FOLDER...

Each folder is named after its model.
"""

import sys
from pathlib import Path

import litert_torch
import numpy as np
import torch
from export_zoo import conditioned_model
from torchvision.models import ResNet

SAMPLES = 3


def pad_pool_with_zeros(model: torch.nn.Module) -> None:
    """XNNPACK cannot pad a ResNet's max pool with minus infinity. After a ReLU, zeros give the same values."""
    if isinstance(model, ResNet):
        pool = model.maxpool
        model.maxpool = torch.nn.Sequential(torch.nn.ZeroPad2d(pool.padding), pool)
        pool.padding = 0


def export(folder: Path) -> None:
    model, x = conditioned_model(folder.name)
    samples = torch.cat([x, torch.randn(SAMPLES - 1, *x.shape[1:])])
    with torch.no_grad():
        np.save(folder / "expected.npy", model(samples).numpy())
    np.save(folder / "input.npy", samples.permute(0, 2, 3, 1).contiguous().numpy())
    torch.onnx.export(model, (x,), folder / "nchw.onnx", dynamo=False, input_names=["image"])
    pad_pool_with_zeros(model)
    channels_last = litert_torch.to_channel_last_io(model, args=[0]).eval()
    litert_torch.convert(channels_last, (x.permute(0, 2, 3, 1).contiguous(),)).export(str(folder / "nhwc.tflite"))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        export(Path(argument))
