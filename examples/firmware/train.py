"""Trains the firmware's network with Keras, quantises it with TensorFlow Lite's converter, and saves the results.

usage: train.py [--dataset FOLDER] [--output FOLDER]
Needs tensorflow 2.19 and safetensors, and Debian's dataset-fashion-mnist.
"""

import argparse
import gzip
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray
from safetensors.numpy import save_file

SAMPLES = 200
EPOCHS = 4
BATCH = 64
WEIGHTED = ("CONV_2D", "DEPTHWISE_CONV_2D", "FULLY_CONNECTED")


def build() -> keras.Model:
    """The network that network.hpp declares."""
    layers = keras.layers
    return keras.Sequential(
        [
            keras.Input((28, 28, 1)),
            layers.Conv2D(16, 3, strides=2, padding="same", activation="relu", name="conv1"),
            layers.Conv2D(24, 3, strides=2, padding="same", activation="relu", name="conv2"),
            layers.DepthwiseConv2D(3, padding="same", activation="relu", name="depthwise"),
            layers.Conv2D(16, 1, activation="relu", name="pointwise"),
            layers.Flatten(name="flat"),
            layers.Dense(10, name="logits"),
        ]
    )


def read_set(folder: Path, name: str) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    images = gzip.decompress((folder / f"{name}-images-idx3-ubyte.gz").read_bytes())
    labels = gzip.decompress((folder / f"{name}-labels-idx1-ubyte.gz").read_bytes())
    return np.frombuffer(images, np.uint8, offset=16).reshape(-1, 28, 28, 1), np.frombuffer(labels, np.uint8, offset=8)


def scaled(images: NDArray[np.uint8]) -> NDArray[np.float32]:
    return images.astype(np.float32) / np.float32(255)


def quantise(model: keras.Model, samples: NDArray[np.float32]) -> bytes:
    fixed_batch = keras.Sequential([keras.Input((28, 28, 1), batch_size=1), *model.layers])
    converter = tf.lite.TFLiteConverter.from_keras_model(fixed_batch)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    converter.representative_dataset = lambda: ([sample[np.newaxis]] for sample in samples)
    converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return bytes(converter.convert())


def native_tensors(interpreter: tf.lite.Interpreter, names: list[str]) -> dict[str, NDArray[Any]]:
    """The tensors of constshape's own file, whose int8 kernels are in TensorFlow Lite's order."""
    details = {tensor["index"]: tensor["quantization_parameters"] for tensor in interpreter.get_tensor_details()}

    def quantization(stem: str, index: int) -> dict[str, NDArray[Any]]:
        return {f"{stem}{key}": details[index][f"{key}s"].reshape(()) for key in ("scale", "zero_point")}

    tensors = quantization("input0_", interpreter.get_input_details()[0]["index"])
    operators = [op for op in interpreter._get_ops_details() if op["op_name"] in WEIGHTED]
    for name, op in zip(names, operators, strict=True):
        _, kernel, bias = op["inputs"]
        weights, biases = interpreter.get_tensor(kernel), interpreter.get_tensor(bias)
        tensors[f"{name}.weight"] = weights[0] if op["op_name"] == "DEPTHWISE_CONV_2D" else weights
        tensors[f"{name}.bias"] = biases
        tensors[f"{name}.weight_scale"] = np.broadcast_to(details[kernel]["scales"], biases.shape).copy()
        tensors |= quantization(f"{name}.", op["outputs"][0])
    return tensors


def run(interpreter: tf.lite.Interpreter, image: NDArray[np.float32]) -> NDArray[np.int8]:
    port = interpreter.get_input_details()[0]
    scale, zero_point = port["quantization"]
    interpreter.set_tensor(port["index"], (np.round(image / scale) + zero_point).astype(np.int8)[np.newaxis])
    interpreter.invoke()
    return np.array(interpreter.get_tensor(interpreter.get_output_details()[0]["index"])[0], np.int8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dataset", type=Path, default=Path("/usr/share/datasets/fashion-mnist"))
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "data")
    args = parser.parse_args()
    train_images, train_labels = read_set(args.dataset, "train")
    test_images, test_labels = read_set(args.dataset, "t10k")

    keras.utils.set_random_seed(0)
    model = build()
    schedule = keras.optimizers.schedules.CosineDecay(6e-3, EPOCHS * len(train_images) // BATCH)
    model.compile(keras.optimizers.Adam(schedule), keras.losses.SparseCategoricalCrossentropy(from_logits=True))
    model.fit(scaled(train_images), train_labels, batch_size=BATCH, epochs=EPOCHS, verbose=2)

    interpreter = tf.lite.Interpreter(
        model_content=quantise(model, scaled(train_images[:500])),
        experimental_op_resolver_type=tf.lite.experimental.OpResolverType.BUILTIN_REF,
    )
    interpreter.allocate_tensors()
    logits = np.stack([run(interpreter, image) for image in scaled(test_images)])
    print(f"test accuracy in int8: {100 * np.mean(logits.argmax(axis=1) == test_labels):.2f}%")

    args.output.mkdir(parents=True, exist_ok=True)
    tensors = native_tensors(interpreter, [layer.name for layer in model.layers if layer.weights])
    metadata = {"format": "constshape", "format_version": "1", "flattened": "channels_last"}
    save_file(tensors, args.output / "weights.safetensors", metadata)
    (args.output / "tflite_logits.bin").write_bytes(logits[:SAMPLES].tobytes())


if __name__ == "__main__":
    main()
