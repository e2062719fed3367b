"""Full-int8 models as TensorFlow's converter writes them."""

from typing import Any

import keras
import tensorflow as tf
from case import w
from converter import IMAGE, full_int8, function, per_channel, per_tensor, stack
from keras import layers as kl

SIGNAL = (1, 24, 3)


def block(x: Any) -> Any:
    x = kl.Conv2D(4, 3, padding="same", use_bias=False, name="stem")(x)
    x = kl.ReLU(name="stem_relu")(kl.BatchNormalization(name="stem_bn")(x))
    y = kl.DepthwiseConv2D(3, padding="same", activation="relu6", name="depthwise")(x)
    x = kl.ReLU(name="out")(kl.Add(name="sum")([x, kl.Conv2D(4, 1, name="project")(y)]))
    x = kl.Flatten(name="flat")(kl.MaxPool2D(name="pool")(x))
    return kl.Dense(5, activation="softmax", name="classes")(x)


def excite(x: Any) -> Any:
    x = kl.Conv2D(4, 1, activation="swish", name="expand")(x)
    gate = kl.Reshape((1, 1, 4), name="reshape")(kl.GlobalAveragePooling2D(2, name="squeeze")(x))
    x = kl.Multiply(name="excite")([x, kl.Conv2D(4, 1, activation="hard_sigmoid", name="gate")(gate)])
    return kl.ReLU(name="relu")(kl.BatchNormalization(name="norm")(x))


def branches(x: Any) -> Any:
    """A branch with a fixed scale, or one that is also used elsewhere, is requantised for the concat."""
    skip = kl.Conv2D(2, 3, padding="same", activation="relu", name="down")(kl.Cropping2D((0, (0, 1)))(x))
    low = kl.AveragePooling2D(2, name="pool")(skip)
    up = kl.Conv2DTranspose(2, 3, 2, padding="same", name="up")(low)
    parts = [skip, up, kl.UpSampling2D(name="nearest")(low), kl.Activation("tanh", name="tanh")(up)]
    return kl.Concatenate(name="join")(parts)


def padded(x: Any) -> Any:
    x = kl.Conv2D(3, 3, 2, name="conv")(kl.ZeroPadding2D(((1, 2), (0, 2)))(x))
    x = kl.DepthwiseConv2D(3, depth_multiplier=2, name="depthwise")(kl.ZeroPadding2D(2)(x))
    x = kl.AveragePooling2D(3, 1, name="average")(kl.ZeroPadding2D(1)(x))
    return kl.MaxPool2D(3, 2, name="max")(kl.ZeroPadding2D(1, name="max_pad")(x))


def signal(x: Any) -> Any:
    x = kl.Conv1D(4, 3, 2, padding="same", activation="relu", name="strided")(x)
    y = kl.Conv1D(4, 3, padding="causal", dilation_rate=2, activation="tanh", name="causal")(x)
    x = kl.MaxPooling1D(name="max")(kl.Add(name="sum")([x, y]))
    x = kl.SeparableConv1D(3, 3, padding="same", name="separable")(kl.LeakyReLU(0.2, name="leaky")(x))
    x = kl.UpSampling1D(name="repeat")(kl.AveragePooling1D(2, name="average")(x))
    return kl.Dense(4, name="each_step")(x)


def dilated(x: Any) -> Any:
    x = kl.Conv2D(3, 3, padding="same", dilation_rate=(2, 3), activation="relu", name="same")(x)
    return kl.DepthwiseConv2D(2, dilation_rate=2, name="valid")(x)


def float_island(x: Any) -> Any:
    """The converter has no int8 cosine."""
    return kl.Dense(3, name="after")(keras.ops.cos(kl.Dense(3, name="before")(x)))


def constants(x: Any) -> Any:
    joined = tf.concat([x, w(1, 6, 7, 2)], 3)
    return x * 0.3, 2 - x, x + w(3), w(6, 1, 3) * x, x - w(2, 1, 1, 3), tf.maximum(x, 0.2), tf.minimum(x, w(3)), joined


def movement(x: Any) -> Any:
    even = x[:, :, 1:]
    return (
        *tf.split(x, 3, 3),
        *tf.split(x, [2, 5], 2),
        *tf.unstack(x, axis=3),
        x[:, ::2, 5:1:-1],
        tf.stack([x, x], 1),
        tf.transpose(x, [0, 3, 1, 2]),
        tf.nn.depth_to_space(tf.tile(tf.nn.space_to_depth(even, 2), [1, 1, 2, 1]), 2),
        tf.pad(x, [[0, 0], [2, 1], [1, 3], [0, 0]], "REFLECT"),
        tf.pad(x, [[0, 0], [1, 0], [0, 1], [1, 1]], constant_values=0.5),
        tf.gather(x, [2, 0, 1], axis=3),
        tf.reverse(x, [1]),
        tf.space_to_batch(x, [2, 2], [[0, 0], [1, 0]]),
        tf.reduce_min(x, 1),
        tf.reduce_max(x, [1, 2]),
        tf.argmax(x, 3),
    )


def activations(x: Any) -> Any:
    nn = tf.nn
    clips = tf.clip_by_value(x * 3, -1, 1), tf.clip_by_value(x * 2, 0, 1), nn.relu(x), nn.relu6(x)
    return *clips, nn.relu(x * x - 0.3), x * nn.relu6(x + 3) * (1 / 6)


def sixteen_bits(converter: Any) -> None:
    full_int8(IMAGE, edges=tf.float32)(converter)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.EXPERIMENTAL_TFLITE_BUILTINS_ACTIVATIONS_INT16_WEIGHTS_INT8]


def without_int8_form(x: Any) -> Any:
    x = kl.UpSampling2D(interpolation="bilinear", name="smooth")(kl.PReLU(name="slopes")(x))
    return kl.Lambda(lambda y: tf.reduce_sum(y, 1), name="total")(x)


for each in (per_channel, per_tensor):
    stack(f"block_{each.__name__}", IMAGE[1:], block, setting=full_int8(IMAGE, granularity=each))
stack("block_float_edges", IMAGE[1:], block, setting=full_int8(IMAGE, edges=tf.float32), batch=1)
for layers in (excite, branches, padded, dilated, float_island):
    stack(layers.__name__, IMAGE[1:], layers, setting=full_int8(IMAGE))
stack("signal", SIGNAL[1:], signal, setting=full_int8(SIGNAL))
stack("signal_fixed_batch", SIGNAL[1:], signal, setting=full_int8(SIGNAL), batch=1)
function("constants", constants, setting=full_int8(IMAGE))
function("movement", movement, setting=full_int8(IMAGE, edges=tf.float32))
function("activations", activations, (1, 256), setting=full_int8((1, 256)))
stack("refused/int16", IMAGE[1:], kl.Dense(2, name="dense"), setting=sixteen_bits)
stack("refused/no_form", IMAGE[1:], without_int8_form, setting=full_int8(IMAGE))
