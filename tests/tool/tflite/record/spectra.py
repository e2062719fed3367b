"""What TensorFlow's converter makes of tf.signal."""

from typing import Any

import tensorflow as tf
from case import w
from converter import function


def log_mel(clip: Any) -> Any:
    magnitudes = tf.abs(tf.signal.stft(clip, 25, 10))
    return tf.math.log(magnitudes @ tf.signal.linear_to_mel_weight_matrix(5, 17, 8000) + 0.1)


def parts(clip: Any) -> Any:
    z = tf.signal.stft(clip, 16, 6, window_fn=lambda length, dtype: tf.constant(w(16)), pad_end=True)
    moved = tf.expand_dims(tf.reshape(z, [9, 7]), 1)
    return [tf.math.real(z), tf.math.imag(moved), tf.abs(moved) ** 2]


def transforms(x: Any) -> Any:
    rows, planes = tf.signal.rfft(x, [4]), tf.signal.rfft2d(x, [4, 8])
    return [tf.abs(rows), tf.math.real(planes), tf.math.imag(planes)]


def frames(x: Any) -> Any:
    return [tf.signal.frame(x, 6, 4, axis=1), tf.signal.frame(x, 2, 1), tf.signal.frame(x, 3, 7, axis=1, pad_end=True)]


function("log_mel", log_mel, (2, 83))
function("log_mel_any_batch", log_mel, (None, 83))
function("spectrum_parts", parts, (1, 40))
function("transforms", transforms, (2, 3, 7))
function("frames", frames, (2, 19, 3))
function("refused/complex_product", lambda x: tf.abs(tf.signal.rfft(x) * tf.signal.rfft(x + 1)), (1, 8))
