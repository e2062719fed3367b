"""Models that no converter writes, and that must be refused."""

from assembler import Assembler, assembled, filled
from case import scalar, w

TANH = 4


@assembled("refused/")
def options(m: Assembler) -> list[int]:
    x = m.input(1, 4, 4, 2)
    custom = m.op("MyOwnOperator", x, name="own")
    m.graph.tensors[custom].shape = [1, 4, 4, 2]
    corners = {"options": "ResizeNearestNeighbor", "alignCorners": True, "halfPixelCenters": True}
    return [
        m.conv(custom, w(1, 1, 1, 2), w(1), name="with_tanh", fusedActivationFunction=TANH),
        m.conv(x, x, w(1), name="live_kernel"),
        m.op("RESIZE_NEAREST_NEIGHBOR", x, [3, 3], name="both_modes", **corners),
        m.op("GATHER", x, [[0]], name="batched", options="Gather", axis=1, batchDims=1),
        m.op("FULLY_CONNECTED", x, w(4, 2), -1, name="shuffled", options="FullyConnected", weightsFormat=1),
    ]


@assembled("refused/")
def cycle(m: Assembler) -> list[int]:
    total = m.op("ADD", m.input(1, 2), 0, name="total")
    m.graph.operators[0].inputs[1] = m.op("RELU", total, name="fed_back")
    return [total]


@assembled("refused/")
def absurd_input(m: Assembler) -> list[int]:
    return [m.op("RELU", m.input(*[2**31 - 1] * 4))]


@assembled("refused/")
def absurd_constants(m: Assembler) -> list[int]:
    x = m.input(1, 2)
    level = filled("DimensionMetadata", denseSize=2**30)
    sparsity = filled("SparsityParameters", traversalOrder=[0, 1], dimMetadata=[level, level])
    return [
        m.op("FULLY_CONNECTED", x, m.constant(w(2), shape=(10**9, 2)), -1, name="short"),
        m.op("FULLY_CONNECTED", x, m.constant(w(2), shape=(10**9, 2), sparsity=sparsity), -1, name="sparse"),
        m.op("FILL", [10**9], scalar(1), name="filled"),
        m.op("TILE", x, [2**15, 2**15], name="tiled"),
    ]
