"""Writes caffemodels by hand, for the forms that Caffe 1.0 does not write."""

import struct


def varint(number):
    return bytes([number]) if number < 128 else bytes([number % 128 + 128]) + varint(number // 128)


def field(number, value):
    """In protobuf's wire format."""
    if isinstance(value, int):
        return varint(number * 8) + varint(value)
    return varint(number * 8 + 2) + varint(len(value)) + value


def blob(values, shape=None, kind="f", raw_type=None):
    data = struct.pack(f"<{len(values)}{kind}", *values)
    extents = field(7, field(1, b"".join(map(varint, shape or [len(values)]))))
    if raw_type is not None:
        return extents + field(10, raw_type) + field(12, data)
    return extents + field(5 if kind == "f" else 8, data)


def saved_layer(name, *blobs):
    return field(100, field(1, name) + b"".join(field(7, each) for each in blobs))
