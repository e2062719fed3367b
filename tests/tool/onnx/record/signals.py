"""Records Fourier transforms and audio front ends. From ONNX Runtime 1.32 and PyTorch 2.14."""

import warnings
from types import SimpleNamespace

import numpy as np
import torch
from from_pytorch import by_dynamo, by_torchscript
from graphs import record
from records import FIXTURES, save


def short_time_transforms(g):
    x, z = g.input(2, 50, 1), g.input(1, 21, 2)
    magnitudes = g.ReduceL2(g.STFT(x, 7, g.HannWindow(16), 16), [-1], keepdims=0)
    return [
        g.MatMul(magnitudes, g.MelWeightMatrix(3, 16, 8000, 100.0, 4000.0)),
        g.STFT(x, 20, g.HammingWindow(10, periodic=0)),
        g.STFT(x, 13, g.BlackmanWindow(9), onesided=0),
        g.STFT(x, 15, "", 6),
        g.STFT(z, 5, "", 8, onesided=0),
        g.MelWeightMatrix(12, 32, 16000, 0.0, 8000.0),
    ]


def transforms(g):
    x, z = g.input(2, 7, 6, 1), g.input(2, 5, 4, 2)
    return [
        g.DFT(x, onesided=1),
        g.DFT(x, 10, 1, onesided=1),
        g.DFT(x, 5, 1),
        g.DFT(x, inverse=1),
        g.DFT(z, 2, 0),
        g.DFT(z, "", 1, inverse=1),
        g.DFT(z, inverse=1, onesided=1),
        g.DFT(z, 9, 1, inverse=1, onesided=1),
    ]


def transforms_by_attribute(g):
    x = g.input(1, 6, 3, 1)
    return [g.DFT(x, onesided=1), g.DFT(x, 4, axis=-2)]


class Spectrogram(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("window", torch.hann_window(25))
        self.conv = torch.nn.Conv1d(17, 2, 3)

    def forward(self, x):
        if torch.jit.is_tracing():  # That exporter has no complex numbers.
            parts = torch.stft(x, 32, 10, 25, self.window, return_complex=False)
            return self.conv((parts.pow(2).sum(-1) + 0.1).log())
        return self.conv((torch.stft(x, 32, 10, 25, self.window, return_complex=True).abs().pow(2) + 0.1).log())


def main():
    warnings.simplefilter("ignore")
    record(20, short_time_transforms, transforms)
    record(17, transforms_by_attribute)
    torch.manual_seed(0)
    case, x = SimpleNamespace(model=Spectrogram().eval(), dynamic=False), torch.randn(2, 64)
    answer = [x.numpy()], [np.asarray(case.model(x).detach())]
    save(FIXTURES / "dynamo_spectrogram", by_dynamo(case, (x,)), *answer)
    save(FIXTURES / "torchscript17_spectrogram", by_torchscript(case, (x,), 17), *answer)


if __name__ == "__main__":
    main()
