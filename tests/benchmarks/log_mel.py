"""Times the work of log_mel.cpp in PyTorch and ONNX Runtime, on one thread. It needs torch, onnx and onnxruntime."""

import io
import time
import warnings

import onnxruntime
import torch


class LogMel(torch.nn.Module):
    """Both multiply by the whole mel matrix, so its values do not affect the time."""

    def __init__(self):
        super().__init__()
        self.window = torch.hann_window(400)
        self.filters = torch.rand(40, 257)

    def forward(self, clip):
        exporting = torch.jit.is_tracing()  # That exporter has no complex numbers.
        bins = torch.stft(clip, 512, 160, 400, self.window, center=False, return_complex=not exporting)
        magnitudes = bins.square().sum(-1).sqrt() if exporting else bins.abs()
        return (self.filters @ magnitudes + 1e-3).log()


def time_of(run, *arguments):
    """The least CPU time of a run, in microseconds."""
    times = []
    for _ in range(15):
        start = time.process_time()
        for _ in range(100):
            run(*arguments)
        times.append((time.process_time() - start) * 1e4)
    return min(times)


def main():
    warnings.simplefilter("ignore")
    torch.set_num_threads(1)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    model = LogMel()
    # PyTorch's frames have 512 samples, so these give 1 and 98 of them.
    for title, samples in (("one frame", 512), ("one second", 16112)):
        clip, file = torch.randn(1, samples), io.BytesIO()
        torch.onnx.export(model, (clip,), file, dynamo=False, opset_version=17, input_names=["clip"])
        session = onnxruntime.InferenceSession(file.getvalue(), options)
        with torch.inference_mode():
            times = time_of(model, clip), time_of(session.run, None, {"clip": clip.numpy()})
        print(f"{title}: PyTorch {times[0]:.1f} us, ONNX Runtime {times[1]:.1f} us")


if __name__ == "__main__":
    main()
