"""Converts small Keras models with tf2onnx, and records Keras's answers. From Keras 3.16 and tf2onnx 1.17.

`from_keras.py NAME...` writes only those.
"""

import sys

import keras
import numpy as np
import tensorflow as tf
import tf2onnx
from keras import layers
from records import FIXTURES, save


def classifier(x):
    x = layers.Conv2D(4, 3, strides=2, padding="same", activation="relu", name="stem")(x)
    y = layers.DepthwiseConv2D(3, padding="same", use_bias=False, name="depthwise")(x)
    y = layers.ReLU(6, name="clip")(layers.BatchNormalization(name="norm")(y))
    x = layers.MaxPooling2D(2, padding="same", name="pool")(layers.Add(name="sum")([x, y]))
    x = layers.Conv2D(3, 2, name="valid")(x)
    return layers.Dense(3, activation="softmax", name="scores")(layers.Flatten(name="flat")(layers.Dropout(0.5)(x)))


def grey(x):
    x = layers.Rescaling(0.5, -1)(x)
    x = layers.Conv2D(2, 3, strides=2, name="conv")(layers.ZeroPadding2D(((0, 1), (1, 2)))(x))
    return [layers.AveragePooling2D(3, 2, "same", name="pool")(x), layers.Conv2D(1, 1, name="mask")(x)]


def activations(x):
    names = ("silu", "hard_silu", "hard_sigmoid", "mish", "elu", "selu", "softplus", "leaky_relu")
    others = [layers.PReLU(shared_axes=[1, 2])(x), keras.ops.gelu(x), keras.ops.gelu(x, approximate=False)]
    return [*(layers.Activation(name)(x) for name in names), *others]


def decoder(x):
    up = layers.Conv2DTranspose(2, 3, strides=2, padding="same", name="up")(x)
    near, smooth = (layers.UpSampling2D(interpolation=mode)(x) for mode in ("nearest", "bilinear"))
    x = layers.Cropping2D(((1, 0), (0, 1)))(layers.Concatenate()([up, near, smooth]))
    return layers.SeparableConv2D(2, 2, dilation_rate=2, padding="same", name="separable")(x)


def gate(x):
    x = layers.Conv2D(4, 1, name="conv")(x)
    weights = layers.Dense(4, activation="sigmoid", name="excite")(layers.GlobalAveragePooling2D()(x))
    x = layers.Multiply()([x, layers.Reshape((1, 1, 4))(weights)])
    return layers.Dense(2, name="mix")(layers.LayerNormalization(name="norm")(x))


def sequence(x):
    x = layers.Conv1D(4, 3, padding="same", activation="relu", name="same")(x)
    x = layers.Conv1D(3, 2, padding="causal", dilation_rate=2, name="causal")(x)
    x = layers.MaxPooling1D(2, name="pool")(layers.BatchNormalization(name="norm")(x))
    return layers.Dense(2, name="scores")(layers.GlobalMaxPooling1D()(x))


def volume(x):
    return layers.AveragePooling3D(2)(layers.Conv3D(2, 2, padding="same", name="conv")(x))


def attention(x):
    memory = layers.Cropping1D((0, 2))(x)
    allowed = keras.ops.expand_dims(keras.ops.max(x, -1) > 2.5, 1)
    x = layers.MultiHeadAttention(2, 3, name="causal")(x, x, use_causal_mask=True)
    x = layers.MultiHeadAttention(2, 3, name="masked")(x, x, attention_mask=allowed)
    return layers.MultiHeadAttention(2, 3, 4, name="cross")(x, memory)


def attention_with_dropout(x):
    """With dropout Keras takes another path, on which a query that sees no key gets zeros."""
    allowed = keras.ops.einsum("bqd,bkd->bqk", x, x) > 17
    x = layers.MultiHeadAttention(2, 3, dropout=0.1, name="causal")(x, x, use_causal_mask=True)
    return layers.MultiHeadAttention(2, 3, dropout=0.1, name="masked")(x, x, attention_mask=allowed)


SHAPES = {
    attention: (5, 4),
    attention_with_dropout: (5, 4),
    classifier: (9, 10, 3),
    grey: (7, 6, 1),
    activations: (2, 3, 4),
    decoder: (3, 4, 2),
    gate: (3, 2, 3),
    sequence: (9, 2),
    volume: (4, 3, 4, 2),
}


def main(names):
    for run, shape in SHAPES.items():
        if names and run.__name__ not in names:
            continue
        random = np.random.default_rng(0)
        start = keras.Input(shape)
        model = keras.Model(start, run(start), name="model")
        for weight in model.weights:
            weight.assign(random.uniform(0.5 if "variance" in weight.name else -1, 1, weight.shape))
        x = random.normal(0, 2, (1, *shape)).astype(np.float32)
        signature = [tf.TensorSpec((None, *shape), tf.float32, name="x")]
        exported, _ = tf2onnx.convert.from_function(tf.function(model), signature)
        outputs = [y.numpy() for y in tf.nest.flatten(model(x))]
        save(FIXTURES / f"tf2onnx_{run.__name__}", exported.SerializeToString(), [x], outputs)


if __name__ == "__main__":
    main(sys.argv[1:])
