"""Runs TensorFlow's converter."""

from collections.abc import Callable, Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from case import CASES, Case, Shape, values

Setting = Callable[[Any], None]
OpenShape = Sequence[int | None]
IMAGE = (1, 6, 7, 3)


def plain(converter: Any) -> None:
    pass


def fp16(converter: Any) -> None:
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.target_spec.supported_types = [tf.float16]


def per_channel(converter: Any) -> None:
    converter.optimizations = [tf.lite.Optimize.DEFAULT]


def per_tensor(converter: Any) -> None:
    per_channel(converter)
    converter._experimental_disable_per_channel = True


def sparse(converter: Any) -> None:
    converter.optimizations = [tf.lite.Optimize.EXPERIMENTAL_SPARSITY]


def full_int8(*shapes: Shape, edges: Any = tf.int8, granularity: Setting = per_channel) -> Setting:
    """`shapes` are those of the inputs."""

    def setting(converter: Any) -> None:
        granularity(converter)
        converter.representative_dataset = lambda: ([values(f"{i}{s}", s) for s in shapes] for i in range(4))
        converter.inference_input_type = converter.inference_output_type = edges

    return setting


def flex(converter: Any) -> None:
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS, tf.lite.OpsSet.SELECT_TF_OPS]


def stack(
    name: str, shape: OpenShape, *layers: Any, setting: Setting = plain, given: Shape = (), batch: int | None = None
) -> None:
    """Keras layers in a row. With no `batch` it is dynamic, and the converter writes arithmetic on shapes."""

    def make() -> bytes:
        start = end = keras.Input(shape, batch, name="image")
        for layer in layers:
            end = layer(end)
        model = keras.Model(start, end, name="net")
        for weight in model.weights:
            drawn = values(weight.path, weight.shape, 0.5)
            weight.assign(drawn * (np.abs(drawn) > 0.47) if setting is sparse else drawn)
        converter = tf.lite.TFLiteConverter.from_keras_model(model)
        setting(converter)
        return bytes(converter.convert())

    CASES.append(Case(name, make, [given] if given else ()))


def both_batches(name: str, shape: OpenShape, *layers: Any) -> None:
    stack(name, shape, *layers)
    stack(f"{name}_fixed_batch", shape, *layers, batch=1)


def function(name: str, body: Any, *shapes: Any, setting: Setting = plain) -> None:
    """A function of tensors. A shape stands for a float32 one."""

    def make() -> bytes:
        specs = [shape if isinstance(shape, tf.TensorSpec) else tf.TensorSpec(shape) for shape in shapes or [IMAGE]]
        traced = tf.function(body, autograph=False).get_concrete_function(*specs)
        converter = tf.lite.TFLiteConverter.from_concrete_functions([traced])
        setting(converter)
        return bytes(converter.convert())

    CASES.append(Case(name, make))
