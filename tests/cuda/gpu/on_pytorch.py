#!/usr/bin/env python3
"""Times the benchmark's networks in PyTorch with cuDNN, as replays of a CUDA graph, in microseconds.

usage: on_pytorch.py [NETWORK]...

PyTorch gets its batch norms folded, cuDNN's own search, and the better of its two layouts. It has no int8 convolutions
for CUDA.
"""

import torch
from graph_timing import captured, microseconds, print_times

PRECISIONS = {"float": torch.float32, "tf32": torch.float32, "fp16": torch.float16}


@torch.inference_mode()
def in_layout(model, x, dtype, layout):
    model = model.to("cuda", dtype, memory_format=layout)
    x = x.to("cuda", dtype, memory_format=layout)
    return microseconds(captured(lambda: model(x)))


def measure(model, x, precision):
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
    layouts = [torch.contiguous_format, torch.channels_last] if x.dim() == 4 else [torch.contiguous_format]
    return min(in_layout(model, x, PRECISIONS[precision], layout) for layout in layouts)


def main():
    torch.backends.cudnn.benchmark = True
    print(f"PyTorch {torch.__version__}, cuDNN {torch.backends.cudnn.version()}")
    print_times(PRECISIONS, measure)


if __name__ == "__main__":
    main()
