"""The real models with state, and the inputs that their digests were recorded for."""

import hashlib
from pathlib import Path
from typing import NamedTuple

STEPS = 1000
DIGESTS = Path(__file__).parent / "fixtures/stateful/real_models.json"


class Stream(NamedTuple):
    input_size: int
    outputs: tuple[str, ...] = ()  # In place of the model's own.


STREAMS = {
    "noise_suppression_int8": Stream(257),
    "mnist_lstm_int8": Stream(28 * 28),
    # Noise is no wake word, so the output hardly moves. The features that the last layer reads do.
    "okay_nabu": Stream(3 * 40, ("StatefulPartitionedCall:0", "model/flatten/Reshape")),
}


def inputs(name):
    """Int8 noise for all steps. Its loudness changes every 7 steps, from near -128 to the whole range."""
    size = STREAMS[name].input_size
    noise = hashlib.shake_128(name.encode()).digest(STEPS * size)
    return bytes((byte >> (i // size // 7 % 5)) ^ 0x80 for i, byte in enumerate(noise))
