#!/usr/bin/env python3
"""Times the benchmark's networks in PyTorch with cuDNN, as replays of a CUDA graph, in microseconds.

PyTorch gets its batch norms folded, cuDNN's own search, and the better of its two layouts.
"""

import statistics
import time

import torch
import torchvision
from torch.fx.experimental.optimization import fuse

NETWORKS = {
    "Resnet18": torchvision.models.resnet18,
    "Resnet50": torchvision.models.resnet50,
    "MobilenetV2": torchvision.models.mobilenet_v2,
    "Squeezenet": torchvision.models.squeezenet1_1,
    "Googlenet": lambda: torchvision.models.googlenet(aux_logits=False, init_weights=False),
    "Densenet121": torchvision.models.densenet121,
}
PRECISIONS = {"float": torch.float32, "tf32": torch.float32, "fp16": torch.float16}
REPLAYS = 20


def milliseconds(graph):
    start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    graph.replay()  # Keeps the GPU busy while the host makes the replays that are timed.
    start.record()
    for _ in range(REPLAYS):
        graph.replay()
    stop.record()
    stop.synchronize()
    return start.elapsed_time(stop) / REPLAYS


@torch.inference_mode()
def microseconds(model, dtype, layout):
    model = model.to("cuda", dtype, memory_format=layout)
    image = torch.randn(1, 3, 224, 224).to("cuda", dtype, memory_format=layout)
    model(image)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        model(image)
    warm = time.monotonic() + 0.01
    while time.monotonic() < warm:
        milliseconds(graph)
    return 1000 * statistics.median(milliseconds(graph) for _ in range(5))


def main():
    torch.backends.cudnn.benchmark = True
    print(f"PyTorch {torch.__version__}, cuDNN {torch.backends.cudnn.version()}")
    print(f"{'network':<12}", *(f"{precision:>8}" for precision in PRECISIONS))
    for name, make in NETWORKS.items():
        model = fuse(make().eval())
        times = []
        for precision, dtype in PRECISIONS.items():
            torch.backends.cudnn.allow_tf32 = precision == "tf32"
            layouts = (torch.contiguous_format, torch.channels_last)
            times.append(min(microseconds(model, dtype, layout) for layout in layouts))
        print(f"{name:<12}", *(f"{each:8.1f}" for each in times), flush=True)


if __name__ == "__main__":
    main()
