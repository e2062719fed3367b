"""Times a peer on the networks of torch_networks.py, as replays of a CUDA graph, the way that stopwatch.hpp does."""

import math
import statistics
import sys
import time
import traceback

import torch
from torch_networks import NETWORKS, instantiate

REPLAYS = 20


def captured(enqueue):
    """`enqueue` puts its work on PyTorch's current stream."""
    torch.cuda.synchronize()
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        enqueue()  # A library chooses and loads its kernels on first use.
    stream.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=stream):
        enqueue()
    return graph


def microseconds(graph):
    def measure():
        start, stop = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        graph.replay()  # Keeps the GPU busy while the host makes the replays that are timed.
        start.record()
        for _ in range(REPLAYS):
            graph.replay()
        stop.record()
        stop.synchronize()
        return 1000 * start.elapsed_time(stop) / REPLAYS

    warm = time.monotonic() + 0.01  # An idle GPU lowers its clocks.
    while time.monotonic() < warm:
        measure()
    return statistics.median(measure() for _ in range(7))


def print_times(precisions, measure):
    """Prints measure(model, input, precision) for the networks that the command line names, or else for all.

    A failure costs only its own figure, and the exit status.
    """
    names = sys.argv[1:] or NETWORKS
    if any(name not in NETWORKS for name in names):
        sys.exit(f"The networks are: {' '.join(NETWORKS)}")
    failed = False
    print(f"{'network':<16} {'precision':<9} {'replay':>9}", flush=True)
    for name in names:
        for precision in precisions:
            try:
                figure = measure(*instantiate(name), precision)
            except RuntimeError:
                traceback.print_exc()
                figure, failed = math.nan, True
            print(f"{name:<16} {precision:<9} {figure:9.1f}", flush=True)
    sys.exit(int(failed))
