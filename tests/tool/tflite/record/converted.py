"""Models as TensorFlow's converter writes them."""

from typing import Any

import keras
import tensorflow as tf
from case import CASES, Case, values, w
from converter import (
    IMAGE,
    both_batches,
    flex,
    fp16,
    function,
    per_channel,
    per_tensor,
    plain,
    sparse,
    stack,
)
from keras import layers as kl


def residual(x: Any) -> Any:
    x = kl.Conv2D(4, 3, padding="same", use_bias=False, name="stem")(x)
    x = kl.ReLU(name="stem_relu")(kl.BatchNormalization(name="stem_bn")(x))
    y = kl.DepthwiseConv2D(3, padding="same", use_bias=False, name="block_depthwise")(x)
    y = kl.ReLU(6, name="block_relu")(kl.BatchNormalization(name="block_bn")(y))
    y = kl.Conv2D(4, 1, name="block_project")(y)
    x = kl.ReLU(name="block_out")(kl.Add(name="block_add")([x, y]))
    x = kl.Flatten(name="flat")(kl.MaxPool2D(name="pool")(x))
    return kl.Dense(5, activation="softmax", name="classes")(kl.Dropout(0.5)(x))


def excite(x: Any) -> Any:
    x = kl.Conv2D(4, 1, activation="swish", name="expand")(x)
    gate = kl.Reshape((1, 1, 4), name="se_reshape")(kl.GlobalAveragePooling2D(name="se_squeeze")(x))
    x = kl.Multiply(name="se_excite")([x, kl.Conv2D(4, 1, activation="sigmoid", name="se_gate")(gate)])
    gate = kl.Dense(4, activation="hard_sigmoid", name="gate")(kl.GlobalMaxPooling2D(name="peak")(x))
    return kl.Multiply(name="gated")([x, gate])


def u_net(x: Any) -> Any:
    skip = kl.Conv2D(2, 3, padding="same", activation="relu", name="down")(x)
    low = kl.MaxPool2D(name="pool")(skip)
    up = kl.Conv2DTranspose(2, 2, 2, activation="relu", name="up")(low)
    resized = [kl.UpSampling2D(interpolation=mode, name=mode)(low) for mode in ("nearest", "bilinear")]
    return kl.Conv2D(1, 1, name="mask")(kl.Concatenate(name="join")([skip, up, *resized]))


def large_enough_to_quantise(x: Any) -> Any:
    x = kl.Conv2D(48, 3, 2, activation="relu", name="conv")(x)
    x = kl.DepthwiseConv2D(5, padding="same", name="depthwise")(x)
    return kl.Dense(24, name="dense")(kl.GlobalAveragePooling2D(name="pool")(x))


def attention(x: Any) -> Any:
    return kl.LayerNormalization(name="norm")(kl.Dense(4, name="project")(x) + x)


def three_attentions(x: Any) -> Any:
    memory = kl.Cropping1D((0, 2), name="memory")(x)
    allowed = keras.ops.expand_dims(keras.ops.max(x, -1) > 0.6, 1)
    x = kl.MultiHeadAttention(2, 3, name="causal")(x, x, use_causal_mask=True)
    x = kl.MultiHeadAttention(2, 3, name="masked")(x, x, attention_mask=allowed)
    return kl.MultiHeadAttention(2, 3, 4, name="cross")(x, memory)


def attention_with_dropout(x: Any) -> Any:
    allowed = keras.ops.einsum("bqd,bkd->bqk", x, x) > 1.2
    x = kl.MultiHeadAttention(2, 3, dropout=0.1, name="causal")(x, x, use_causal_mask=True)
    return kl.MultiHeadAttention(2, 3, dropout=0.1, name="masked")(x, x, attention_mask=allowed)


def keras_2_layer_norm(x: Any, gamma: Any, beta: Any) -> Any:
    return tf.nn.batch_normalization(x, *tf.nn.moments(x, -1, keepdims=True), beta, gamma, 1e-3)


def torch_layer_norm(x: Any) -> Any:
    centred = x - tf.reduce_mean(x, -1, True)
    return centred * tf.math.rsqrt(tf.reduce_mean(centred * centred, -1, True) + 1e-5) * w(4) + w(1, 1, 4)


stack("residual", (6, 7, 3), residual, given=(3, 6, 7, 3))
stack("residual_fixed_batch", (6, 7, 3), residual, batch=1)
both_batches("excite", (3, 4, 3), excite)
stack("u_net", (4, 6, 3), u_net, batch=1)
stack("u_net_open_size", (None, None, 3), u_net, given=(2, 4, 6, 3))
for each in (fp16, per_channel, per_tensor):
    stack(f"weights_{each.__name__}", (6, 7, 3), large_enough_to_quantise, setting=each)
stack("weights_sparse", (40,), kl.Dense(32, name="pruned"), setting=sparse)
stack(
    "conv2d",
    (11, 12, 4),
    kl.Conv2D(4, (2, 3), (2, 1), "same", name="same"),
    kl.Conv2D(6, 2, groups=2, activation="tanh", name="grouped"),
    kl.DepthwiseConv2D((1, 2), depth_multiplier=2, name="doubled"),
    kl.SeparableConv2D(3, 2, 2, "same", name="separable"),
)
stack(
    "pad_before_valid",
    (8, 9, 3),
    kl.ZeroPadding2D(((0, 1), (1, 1)), name="conv_pad"),
    kl.Conv2D(2, 3, 2, name="conv"),
    kl.ZeroPadding2D(2, name="depthwise_pad"),
    kl.DepthwiseConv2D(3, name="depthwise"),
    kl.ZeroPadding2D(1, name="pool_pad"),
    kl.MaxPool2D(3, 2, name="pool"),
)
stack(
    "dilated",
    (13, 14, 2),
    kl.Conv2D(3, 3, padding="same", dilation_rate=(2, 3), activation="relu", name="same"),
    kl.Conv2D(2, (2, 3), dilation_rate=2, use_bias=False, name="valid"),
    kl.DepthwiseConv2D(3, padding="same", dilation_rate=3, name="depthwise"),
)
stack(
    "dilated_open_size",
    (None, None, 2),
    kl.Conv2D(3, 3, padding="same", dilation_rate=(2, 3), activation="relu", name="same"),
    kl.DepthwiseConv2D(2, dilation_rate=3, name="valid"),
    given=(1, 9, 10, 2),
)
both_batches(
    "conv1d",
    (23, 3),
    kl.Conv1D(4, 3, 2, "same", activation="relu", name="strided"),
    kl.Conv1D(4, 2, activation="tanh", use_bias=False, name="plain"),
    kl.BatchNormalization(name="norm"),
    kl.MaxPool1D(2, name="max"),
    kl.DepthwiseConv1D(2, depth_multiplier=2, name="depthwise"),
    kl.SeparableConv1D(3, 2, padding="same", name="separable"),
    kl.AveragePooling1D(3, 1, "same", name="average"),
    kl.UpSampling1D(2, name="repeat"),
    kl.Cropping1D((1, 0), name="crop"),
    kl.Conv1DTranspose(2, 3, 2, name="up"),
    kl.GlobalAveragePooling1D(name="mean"),
)
for name, each, batch in (("dynamic_batch", plain, None), ("fp16", fp16, None), ("fixed_batch", plain, 2)):
    stack(
        f"conv1d_dilated_{name}",
        (17, 2),
        kl.Conv1D(3, 3, padding="causal", dilation_rate=4, activation="relu", name="causal"),
        kl.Conv1D(3, 2, padding="causal", name="causal_undilated"),
        kl.Conv1D(2, 4, padding="same", dilation_rate=3, name="same"),
        kl.Conv1D(2, 3, dilation_rate=2, name="valid"),
        setting=each,
        batch=batch,
    )
stack(
    "conv_transpose",
    (2, 3, 2),
    kl.Conv2DTranspose(3, (3, 4), 2, "same", activation="relu", name="same"),
    kl.Conv2DTranspose(2, (3, 1), 2, use_bias=False, name="valid"),
    kl.Conv2DTranspose(1, 3, (1, 2), output_padding=(0, 1), name="padded"),
)
stack(
    "conv3d",
    (5, 6, 7, 2),
    kl.Conv3D(3, (2, 3, 1), (1, 2, 3), "same", activation="relu", name="same"),
    kl.Conv3D(2, (2, 1, 2), name="valid"),
    kl.Conv3DTranspose(3, (2, 3, 1), (2, 1, 2), "same", name="up"),
    kl.GlobalMaxPooling3D(name="peak"),
)
stack("pools", (9, 10, 2), kl.AveragePooling2D((3, 2), (2, 1), "same"), kl.MaxPool2D((2, 3), (1, 2), "same"))
both_batches("dense_per_position", (3, 4), attention)
both_batches("multi_head_attention", (5, 4), three_attentions)
stack("attention_with_dropout", (5, 4), attention_with_dropout, batch=2)
stack("dense_on_image", (2, 3, 4), kl.Dense(5, activation="relu", name="fc"), given=(2, 2, 3, 4))
stack("batch_norm_alone", (2, 3, 4), kl.ReLU(), kl.BatchNormalization(name="bn"), kl.Rescaling(0.5, 1, name="rescale"))
stack("prelu", (2, 3, 4), kl.PReLU(name="each"), kl.PReLU(shared_axes=(1, 2), name="shared"))
stack("group_norm", (2, 3, 4), kl.GroupNormalization(2, name="groups"), kl.UnitNormalization(name="unit"))
stack("permute", (4, 3), kl.Permute((2, 1)), kl.Conv1D(2, 2, name="conv"), kl.Flatten(), kl.RepeatVector(2))
stack("reshape_to_image", (12,), kl.Reshape((2, 3, 2)), kl.Conv2D(2, 2, name="conv"), kl.Reshape((-1, 1)))

ORDERS = (tf.greater, tf.greater_equal, tf.less, tf.less_equal)
CURVES = ("relu6", "elu", "selu", "gelu", "tanh", "sigmoid", "softplus", "softsign", "exponential", "mish")
MORE_CURVES = ("hard_swish", "hard_sigmoid", "leaky_relu", "silu", "log_softmax", "softmax", "hard_tanh")
function("activations", lambda x: [keras.activations.get(name)(x * 8) for name in CURVES + MORE_CURVES], (2, 9))
function("clips", lambda x: [tf.clip_by_value(x * 3, *ends) for ends in ((0, 1), (-1, 1), (-0.5, 2))], (2, 9))
function("gelu_tanh", lambda x: tf.nn.gelu(x * 3, approximate=True), (2, 9))
function("softmax_inner_axis", lambda x: tf.nn.softmax(x, 1))
function("roots", lambda x: [f(tf.abs(x) + 0.1) for f in (tf.sqrt, tf.math.rsqrt, tf.math.log, tf.square)], (2, 9))
function("powers", lambda x: [-x, x**3, (x + 2) ** 1.7, 2.5**x, tf.sin(x), tf.cos(x)], (2, 9))
function("roundings", lambda x: [f(x * 4) for f in (tf.floor, tf.math.ceil, tf.round, tf.sign)], (2, 9))
function(
    "arithmetic",
    lambda a, b: [a - b, a / (b + 2), tf.maximum(a, b), tf.minimum(0.2, b), 1 - a, tf.add_n([a, b, a * b])],
    (2, 5),
    (2, 5),
)
function("floor_division", lambda a, b: [a // (b + 1.1), tf.math.squared_difference(a, b)], [9], [9])
function("comparisons", lambda a, b: [tf.cast(f(tf.round(a), tf.round(b)), tf.float32) for f in ORDERS], [30], [30])
function("branches", lambda x: [keras.activations.elu(x, 0.5), tf.where(x > 0, x, x * 1.5)], (2, 9))
function("repeated_steps", lambda x: tf.concat([s for s in tf.split(x, 4, 1) for _ in range(3)], 1), (2, 4, 3))
function("layer_norms", lambda x: [keras_2_layer_norm(x, w(4), w(1, 4)), torch_layer_norm(x)], (2, 3, 4))
function("broadcast_constants", lambda x: [x + w(3), w(7, 1) - x, x / (w(6, 7, 3) + 2), x * w(2, 1, 1, 1)])
function("broadcast_both", lambda a, b, c: [a * b, c - a, tf.broadcast_to(c, (2, 4, 3))], (2, 1, 3), (4, 1), (3,))
function(
    "reductions",
    lambda x: [
        tf.reduce_mean(x, (1, 2), True),
        tf.reduce_sum(x, -1),
        tf.reduce_max(x, (0, 2)),
        tf.reduce_min(x, 1, True),
        tf.reduce_prod(x, 3),
        tf.reduce_mean(x),
    ],
)
function("arg_extremes", lambda x: [tf.argmax(x, -1, tf.int32), tf.argmin(x, 1, tf.int32), tf.argmax(x, 2)])
function("normalisations", lambda x: [tf.nn.lrn(x, 1, 2.0, 0.5, 0.75), tf.math.l2_normalize(x, -1)])
function(
    "resizes",
    lambda x: [
        resize(x, size, align_corners=corners, half_pixel_centers=half)
        for resize in (tf.compat.v1.image.resize_bilinear, tf.compat.v1.image.resize_nearest_neighbor)
        for corners, half in ((False, False), (True, False), (False, True))
        for size in ((11, 3), (4, 13))
    ],
    (1, 6, 7, 1),
)
function(
    "pads",
    lambda x: [
        tf.pad(x, [[0, 0], [1, 2], [2, 0], [0, 0]], "REFLECT"),
        tf.pad(x, [[0, 0], [0, 1], [3, 1], [1, 0]], "SYMMETRIC"),
        tf.pad(x, [[1, 0], [0, 0], [0, 0], [0, 2]], constant_values=1.5),
    ],
    (1, 3, 4, 2),
)
function(
    "slices",
    lambda x: [
        x[:, 1:-1, 2:, :],
        x[:, 5:0:-2, -2::-3, ::-1],
        x[0, ..., 1],
        x[:, None, -1, :100],
        tf.slice(x, (0, 1, 2, 0), (-1, 2, -1, 2)),
        tf.reverse(x, (1, 2)),
    ],
)
function("splits", lambda x: [*tf.split(x, 3, 1), *tf.split(x, (2, -1, 1), 2), *tf.unstack(x, axis=-1)])
function(
    "joins",
    lambda a, b: [tf.stack([a, b], 1), tf.stack([a, b, a], -1), tf.concat([a, w(2, 1), b], 1), tf.tile(a, (2, 3))],
    (2, 3),
    (2, 3),
)
function(
    "gathers", lambda x: [tf.gather(x, [2, 1, 0], axis=3), tf.gather(x, 4, axis=1), tf.gather(x, [0, 5, 6], axis=2)]
)
function("blocks", lambda x: [tf.nn.space_to_depth(x, 2), tf.nn.depth_to_space(x, 2)], (1, 2, 4, 8))
function(
    "space_to_batch",
    lambda x: [tf.space_to_batch(x, (2, 3), ((1, 0), (0, 1))), tf.batch_to_space(x, (2, 1), ((0, 1), (2, 0)))],
    (2, 3, 5, 2),
)
function(
    "channel_shuffle",
    lambda x: tf.reshape(tf.transpose(tf.reshape(x, (1, 2, 3, 2, 3)), (0, 1, 2, 4, 3)), (1, 2, 3, 6)),
    (1, 2, 3, 6),
)
function(
    "channels_first",
    lambda x: tf.transpose(tf.nn.conv2d(tf.transpose(x, (0, 2, 3, 1)), w(2, 2, 3, 4), 1, "SAME"), (0, 3, 1, 2)),
    (1, 3, 4, 5),
)
function("matmul", lambda x: [x @ w(4, 5), x @ w(2, 4, 3), x @ tf.transpose(x, (0, 2, 1))], (2, 3, 4))
function("bytes_in", lambda x: (tf.cast(x, tf.float32) / 255 - w(3)) * w(1, 3), tf.TensorSpec(IMAGE, tf.uint8))
function("bytes_out", lambda x: [tf.cast(x * 100 + 100, tf.uint8), tf.cast(x * 9, tf.int32)], (2, 9))
function("shape_as_value", lambda x: x / tf.cast(tf.reduce_prod(tf.shape(x)), tf.float32) + tf.ones_like(x), (None, 3))
function(
    "refused/unsupported",
    lambda x: tf.nn.top_k(tf.cumsum(tf.math.erf(x, name="curve"), 1, name="running"), 2, name="best")[0],
    setting=flex,
)


# The recorded integers lie from 1 to 255.
IDS = tf.TensorSpec((2, 3), tf.int32)
function(
    "lookups",
    lambda x, ids: [tf.gather(x, ids % 6, axis=1), tf.gather(w(256, 2), ids), tf.one_hot(ids % 5 - 1, 3, axis=0)],
    IMAGE,
    IDS,
)


def text(setting: Any = plain) -> bytes:
    ids = keras.Input((3,), 2, dtype="int32", name="ids")
    model = keras.Model(ids, kl.RMSNormalization(name="norm")(kl.Embedding(256, 4, name="words")(ids)))
    for weight in model.weights:
        weight.assign(values(weight.path, weight.shape))
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    setting(converter)
    return bytes(converter.convert())


CASES.append(Case("text", text))
CASES.append(Case("text_int8_table", lambda: text(per_channel)))
