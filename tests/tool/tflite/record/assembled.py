"""Models that other and older converters write."""

import numpy as np
from assembler import SAME, VALID, Assembler, assembled, filled
from case import scalar, values, w

RELU, RELU_N1_TO_1, RELU6 = 1, 2, 3
INT32, UINT8, BOOL, INT4 = 2, 3, 6, 17
BORDER = [[0, 0], [1, 1], [1, 2], [0, 0]]


@assembled()
def weights_outside(m: Assembler) -> list[int]:
    m.weights_outside = True
    return [m.conv(m.input(1, 4, 5, 3), w(2, 2, 3, 3), w(2), SAME)]


@assembled()
def fused_activations(m: Assembler) -> list[int]:
    x = m.op("MUL", m.input(1, 4, 4, 2), scalar(9), options="Mul")
    return [
        m.conv(x, w(2, 1, 1, 2), w(2), fusedActivationFunction=RELU_N1_TO_1),
        m.pool("MAX_POOL_2D", x, VALID, 2, 2, fusedActivationFunction=RELU6),
        m.pool("AVERAGE_POOL_2D", x, SAME, 3, 2, fusedActivationFunction=RELU),
        m.pool("L2_POOL_2D", x, SAME, 3, 2, fusedActivationFunction=RELU6),
        *(
            m.op(op.upper(), x, w(4, 2), options=op, fusedActivationFunction=RELU6)
            for op in ("Add", "Sub", "Mul", "Div")
        ),
        m.op("RELU_0_TO_1", x),
        m.op("SOFTMAX", x, options="Softmax", beta=0.25),
    ]


@assembled()
def padded_pools(m: Assembler) -> list[int]:
    x = m.input(1, 4, 5, 2)
    return [
        m.pool("AVERAGE_POOL_2D", m.op("PAD", x, BORDER), VALID, 3, 2),
        m.pool("MAX_POOL_2D", m.op("PADV2", x, BORDER, scalar(-np.inf)), VALID, 3, 2),
        m.conv(m.op("PADV2", x, BORDER, scalar(1)), w(2, 3, 3, 2), w(2)),
        m.conv(m.op("PAD", x, BORDER), w(2, 3, 3, 2), w(2), SAME),
        m.conv(m.op("PAD", x, [[0, 0], [1, 0], [0, 0], [1, 0]]), w(2, 3, 3, 3), w(2)),
    ]


@assembled()
def native_dilation(m: Assembler) -> list[int]:
    volume = {"strideD": 1, "strideH": 2, "strideW": 1, "dilationDFactor": 2, "dilationWFactor": 3, "options": "Conv3D"}
    x = m.input(1, 3, 4, 5, 2)
    return [
        m.conv(m.input(1, 7, 8, 2), w(3, 3, 2, 2), w(3), SAME, dilationHFactor=2, dilationWFactor=3, strideW=2),
        m.op("CONV_3D", x, w(2, 2, 2, 2, 3), w(3), padding=SAME, **volume),
        m.op("CONV_3D_TRANSPOSE", [1, 5, 8, 8, 3], w(2, 2, 2, 3, 2), x, padding=VALID, **volume),
    ]


@assembled()
def dilation_lookalikes(m: Assembler) -> list[int]:
    """The first is a dilated convolution. The others differ from one in a detail each."""
    dealt = m.op("SPACE_TO_BATCH_ND", m.input(1, 8, 8, 2), [2, 2], [[2, 0], [1, 1]])
    plain = m.conv(dealt, w(2, 2, 2, 2), w(2), fusedActivationFunction=RELU)
    return [
        m.op("BATCH_TO_SPACE_ND", plain, [2, 2], [[1, 0], [0, 1]]),
        m.op("BATCH_TO_SPACE_ND", plain, [2, 2], [[0, 1], [0, 0]]),
        m.op("BATCH_TO_SPACE_ND", plain, [4, 1], [[0, 0], [0, 0]]),
        m.op("BATCH_TO_SPACE_ND", m.conv(dealt, w(2, 2, 2, 2), w(2), SAME), [2, 2], [[0, 0], [0, 0]]),
        m.op("BATCH_TO_SPACE_ND", m.conv(dealt, w(2, 2, 2, 2), w(2), strideH=2), [2, 2], [[0, 0], [0, 0]]),
    ]


@assembled()
def transposed_sizes(m: Assembler) -> list[int]:
    x = m.input(1, 2, 3, 2)
    steps = {"options": "TransposeConv", "strideH": 3, "strideW": 2}
    return [
        m.op("TRANSPOSE_CONV", [1, *size, 1], w(1, 4, 1, 2), x, padding=padding, **steps)
        for padding, size in ((SAME, (4, 5)), (SAME, (5, 6)), (SAME, (6, 6)), (VALID, (7, 5)), (VALID, (9, 6)))
    ]


@assembled()
def old_reshapes(m: Assembler) -> list[int]:
    x = m.input(2, 1, 3, 1)
    dense = {"options": "FullyConnected"}
    return [
        m.op("RESHAPE", x, options="Reshape", newShape=[-1, 2]),
        m.op("SQUEEZE", x, options="Squeeze"),
        m.op("SQUEEZE", x, options="Squeeze", squeezeDims=[-1]),
        m.op("FULLY_CONNECTED", x, w(4, 3), -1, **dense),
        m.op("FULLY_CONNECTED", x, w(4, 2), w(4), **dense),
        m.op("BATCH_MATMUL", x, w(3, 5), options="BatchMatMul", adjX=True),
        m.op("BATCH_MATMUL", x, w(1, 5, 1), options="BatchMatMul", adjY=True),
    ]


@assembled()
def slice_masks(m: Assembler) -> list[int]:
    x = m.input(3, 4, 5)
    lists = ([1, 1, 2], [2, 3, 3], [1, 1, 1])
    masks = ({"ellipsisMask": 2}, {"newAxisMask": 2}, {"ellipsisMask": 1, "shrinkAxisMask": 4}, {"offset": True})
    return [m.op("STRIDED_SLICE", x, *lists, options="StridedSlice", **mask) for mask in masks]


@assembled()
def arithmetic_on_shapes(m: Assembler) -> list[int]:
    x = m.input(2, 3, 4)
    shape = m.op("SHAPE", x, options="Shape", outType=INT32, kind=INT32)
    halves = m.op("FLOOR_DIV", m.op("NEG", shape, kind=INT32), [2], kind=INT32)
    chosen = m.op("SELECT_V2", m.op("EQUAL", halves, [-2], kind=6), shape, [5], kind=INT32)
    one = m.constant(np.array(1, np.int32))
    count = m.op("REDUCE_MAX", chosen, [0], options="Reducer", kind=INT32)
    ramp = m.op("CAST", m.op("RANGE", one, count, one, kind=INT32))
    twos = m.op("FILL", m.op("BROADCAST_ARGS", [3, 1], [4], kind=INT32), scalar(2))
    axes = m.op("SUB", m.op("RANK", x, kind=INT32), [1], options="Sub", kind=INT32)
    y = m.op("ADD", m.op("MUL", x, ramp, options="Mul"), twos, options="Add")
    return [m.op("SUM", m.op("MAXIMUM", y, m.op("ZEROS_LIKE", x)), axes, options="Reducer")]


@assembled()
def dequantised_weights(m: Assembler) -> list[int]:
    stored = (values("stored", (3, 4)) * 127).astype(np.int8)
    by_row = filled("QuantizationParameters", scale=[0.01, 0.02, 0.03], zeroPoint=[1, -2, 3])
    by_column = filled("QuantizationParameters", scale=[0.1, 0.2, 0.3, 0.4], zeroPoint=[0] * 4, quantizedDimension=1)
    whole = filled("QuantizationParameters", scale=[0.05], zeroPoint=[128])
    centred = filled("QuantizationParameters", scale=[0.25], zeroPoint=[0])
    constants = [
        m.constant(stored, quantization=by_row),
        m.constant(stored, quantization=by_column),
        m.constant(stored.view(np.uint8), quantization=whole),
        m.constant(stored.ravel()[:6], shape=(3, 4), type=INT4, quantization=centred),
    ]
    x = m.input(2, 4)
    return [m.op("FULLY_CONNECTED", x, m.op("DEQUANTIZE", c), -1, options="FullyConnected") for c in constants]


@assembled()
def sparse_blocks(m: Assembler) -> list[int]:
    rows = {"arraySegmentsType": 1, "arraySegments": filled("Int32Vector", values=[0, 1, 3])}
    rows |= {"arrayIndicesType": 2, "arrayIndices": filled("Uint16Vector", values=[1, 0, 2]), "format": 1}
    levels = [filled("DimensionMetadata", **level) for level in ({"denseSize": 2}, rows, *[{"denseSize": 2}] * 2)]
    sparsity = filled("SparsityParameters", traversalOrder=[0, 1, 2, 3], blockMap=[0, 1], dimMetadata=levels)
    kernel = m.op("DENSIFY", m.constant(w(12), shape=(4, 6), sparsity=sparsity))
    return [m.op("FULLY_CONNECTED", m.input(2, 6), kernel, -1, options="FullyConnected")]


@assembled()
def plain_outputs(m: Assembler) -> list[int]:
    x = m.input(2, 3)
    y = m.op("ADD_N", x, x)
    return [y, x, m.op("RESHAPE", y, [2, 3]), m.op("NEG", w(2, 2))]


@assembled()
def converter_names(m: Assembler) -> list[int]:
    """As Keras 3.0 and PyTorch's converter name tensors, after a bias of zeros that two convolutions share."""
    names = ["m_1/act_1/Relu;m_1/b_1/convolution;m_1/a_1/convolution1", "m_1/inner_1/a_1_2/BiasAdd;m_1/a_1/convolution"]
    x = m.input(1, 2, 2, 1)
    for name in names:
        x = m.conv(x, w(1, 1, 1, 1), w(1), name=name, fusedActivationFunction=RELU)
    return [m.op("TANH", x, name="m_1/torch.nn.modules.activation.Tanh_last_act_1;")]


@assembled()
def logic_and_integers(m: Assembler) -> list[int]:
    x = m.input(3, 4)
    root = m.op("SQRT", x)  # NaN where x is negative.
    whole = m.op("CAST", m.op("MUL", x, scalar(1e9), options="Mul"), kind=INT32)
    sound, even = (
        m.op("EQUAL", root, root, kind=BOOL),
        m.op("NOT_EQUAL", m.op("FLOOR_MOD", whole, [3], kind=INT32), [1], kind=BOOL),
    )
    either = m.op(
        "LOGICAL_OR", m.op("LOGICAL_NOT", sound, kind=BOOL), m.op("LOGICAL_AND", sound, even, kind=BOOL), kind=BOOL
    )
    digits = m.op("FLOOR_MOD", whole, [5], kind=INT32)
    one = m.constant(np.array(1, np.int32))
    return [
        either,
        m.op("SELECT_V2", sound, root, scalar(-np.inf)),
        m.op("SELECT", m.op("REDUCE_ALL", even, [1], options="Reducer", kind=BOOL), x, root),
        m.op("REDUCE_ANY", sound, [0], options="Reducer", kind=BOOL),
        m.op("FLOOR_MOD", x, scalar(-0.3)),
        m.op("FLOOR_DIV", m.op("ROUND", m.op("MUL", x, scalar(9), options="Mul")), scalar(0.1)),
        m.op("FLOOR_DIV", m.op("SUB", whole, [1], options="Sub", kind=INT32), [-7], kind=INT32),
        m.op("ABS", whole, kind=INT32),
        m.op("CAST", whole, kind=UINT8),
        m.op("SUM", digits, [0, 1], options="Reducer", kind=INT32),
        m.op("CUMSUM", x, one, options="Cumsum", exclusive=True, reverse=True),
        m.op("ONE_HOT", digits, np.array(5, np.int32), scalar(2), scalar(-1), options="OneHot", axis=1),
    ]


@assembled()
def angles(m: Assembler) -> list[int]:
    """Every pair of some numbers, among them both zeros and both infinities."""
    numbers = np.float32([-np.inf, -3, -1e-30, -0.0, 0, 0.5, 3, np.inf])
    ones = m.op("ADD", m.op("MUL", m.input(8, 8), scalar(0), options="Mul"), scalar(1), options="Add")
    always = m.op("GREATER", ones, scalar(0), kind=BOOL)
    y, x = (m.op("SELECT_V2", always, m.constant(v), ones) for v in np.meshgrid(numbers, numbers))
    return [m.op("ATAN2", y, x)]


@assembled()
def branch_at_run_time(m: Assembler) -> list[int]:
    main, x = m.graph, m.input(1, 6)
    for code in ("TANH", "EXP"):
        m.graph = filled("SubGraph", tensors=[], inputs=[], outputs=[], operators=[])
        m.model.subgraphs.append(m.graph)
        m.graph.outputs = [m.op(code, m.input(1, 6))]
    m.graph = main
    mean = m.op("MEAN", x, [0, 1], options="Reducer")
    conditions = [m.op(code, mean, scalar(0), kind=BOOL) for code in ("LESS", "GREATER")]
    return [m.op("IF", test, x, options="If", thenSubgraphIndex=1, elseSubgraphIndex=2) for test in conditions]


@assembled()
def embedding_lookup(m: Assembler) -> list[int]:
    return [m.op("EMBEDDING_LOOKUP", m.input(5, type=INT32), w(256, 2))]


@assembled()
def int8_gather(m: Assembler) -> list[int]:
    steps = filled("QuantizationParameters", scale=[0.5], zeroPoint=[3])
    x, ids = m.input(2, 256, type=9, quantization=steps), m.input(3, type=INT32)
    picked = m.op("GATHER", x, ids, options="Gather", kind=9, axis=1)
    m.graph.tensors[picked].quantization = steps
    return [m.op("DEQUANTIZE", picked)]


@assembled()
def late_axes(m: Assembler) -> list[int]:
    """An RMS norm as LiteRT Torch writes it."""
    x = m.input(2, 3, 4)
    mean = m.op("MEAN", m.op("MUL", x, x, options="Mul"), [2], options="Reducer")
    spread = m.op("RESHAPE", m.op("ADD", mean, scalar(0.1), options="Add"), [2, 3, 1])
    return [m.op("MUL", x, m.op("RSQRT", spread), options="Mul")]
