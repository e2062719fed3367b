"""Writes ONNX's wire format, sound or not, with no library. The numbers are those of the fields in onnx.proto."""

import struct

FLOAT, INT32, INT64, STRING, BOOL = 1, 6, 7, 8, 9


def varint(number):
    number %= 1 << 64
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number >> 7)


def field(number, value):
    if isinstance(value, list):
        return b"".join(field(number, each) for each in value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    if isinstance(value, float):
        return varint(number << 3 | 5) + struct.pack("<f", value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def tensor(name, shape, data=b"", kind=FLOAT, **external):
    entries = [field(1, key) + field(2, str(value)) for key, value in external.items()]
    where = field(13, entries) + field(14, 1) if external else field(9, data)
    return field(1, list(shape)) + field(2, kind) + field(8, name) + where


def integers(name, *values):
    return tensor(name, [len(values)], struct.pack(f"<{len(values)}q", *values), INT64)


def attribute(name, value):
    number, kind = {float: (2, 1), int: (3, 2), str: (4, 3), list: (8, 7), bytes: (6, 5)}[type(value)]
    if number == 8 and value and not isinstance(value[0], int):
        number, kind = (9, 8) if isinstance(value[0], str) else (7, 6)
    return field(1, name) + field(number, value) + field(20, kind)


def node(op, inputs, outputs, name="", domain="", **attributes):
    """The inputs and the outputs are names, with spaces between. An input of "_" is left out."""
    given = ["" if each == "_" else each for each in inputs.split()]
    head = field(1, given) + field(2, outputs.split()) + field(3, name) + field(4, op) + field(7, domain)
    return head + field(5, [attribute(*entry) for entry in attributes.items()])


def function(name, nodes):
    """It takes x to y, in the domain "own"."""
    return field(1, name) + field(4, "x") + field(5, "y") + field(7, nodes) + field(10, "own")


def port(name, kind, shape):
    dims = [field(2 if isinstance(extent, str) else 1, extent) for extent in shape]
    return field(1, name) + field(2, field(1, field(1, kind) + field(2, field(1, dims))))


def graph(nodes, output):
    return field(1, nodes) + field(12, field(1, output))


def model(nodes, initializers=(), shape=(1, 2, 4, 4), kind=FLOAT, opset=18, functions=(), others=None):
    """It takes x to y. `others` has the type and the shape of any further inputs."""
    inputs = [port(name, *facts) for name, facts in ({"x": (kind, shape)} | (others or {})).items()]
    main = graph(nodes, "y") + field(5, list(initializers)) + field(11, inputs)
    return field(1, 8) + field(7, main) + field(8, field(2, opset)) + field(25, list(functions))
