"""Saves a mono 16-bit WAV file again in the forms that people have, sound and damaged.

usage: make_recordings.py SAMPLE FOLDER
"""

import math
import struct
import sys
import wave
from pathlib import Path

PCM, FLOAT = 1, 3


def encoded(samples, bits, kind):
    if kind == FLOAT:
        return struct.pack(f"<{len(samples)}f", *samples)
    offset = 128 if bits == 8 else 0
    return b"".join(
        (round(x * 2 ** (bits - 1)) + offset).to_bytes(bits // 8, "little", signed=bits > 8) for x in samples
    )


def wav(samples, rate=16000, channels=1, bits=16, kind=PCM, extra=b"", length=None):
    """`extra` is a chunk before the data, and `length` what the header says of that."""
    data = encoded(samples, bits, kind)
    frame = channels * bits // 8
    chunks = b"fmt " + struct.pack("<IHHIIHH", 16, kind, channels, rate, rate * frame, frame, bits) + extra
    chunks += b"data" + struct.pack("<I", length or len(data)) + data
    return b"RIFF" + struct.pack("<I", length or 4 + len(chunks)) + b"WAVE" + chunks


def resampled(samples, rate):
    """By straight lines, which is good enough on the way up."""
    places = (divmod(i * 16000 / rate, 1) for i in range((len(samples) - 1) * rate // 16000))
    return [samples[int(i)] * (1 - part) + samples[int(i) + 1] * part for i, part in places]


def main():
    with wave.open(sys.argv[1]) as file:
        x = [level / 32768 for (level,) in struct.iter_unpack("<h", file.readframes(file.getnframes()))]
    files = {
        "stereo": wav([y for y in x for _ in range(2)], channels=2),
        "24_bits": wav(x, bits=24),
        "float": wav(x, bits=32, kind=FLOAT),
        "tagged": wav(x, extra=b"LIST" + struct.pack("<I4s4sI4s", 16, b"INFO", b"ISFT", 4, b"abc")),
        "piped": wav(x, length=0xFFFFFFFF),
        "8_bits": wav(x, bits=8),
        "right_only": wav([side for y in x for side in (0, y)], channels=2),
        "44100": wav(resampled(x, 44100), rate=44100),
        "ends_early": wav(x[: 16000 * 62 // 100]),
        "long": wav(x * 10),
        "silence": wav([0] * 16000),
        "truncated": wav(x)[:32044],
        "only_a_header": wav(x)[:44],
        "half_a_header": wav(x)[:20],
        "nan": wav([0, math.nan], bits=32, kind=FLOAT),
        "1000": wav(x[:100], rate=1000),
    }
    for name, content in files.items():
        (Path(sys.argv[2]) / f"{name}.wav").write_bytes(content)


if __name__ == "__main__":
    main()
