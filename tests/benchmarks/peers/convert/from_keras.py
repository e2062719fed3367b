"""Exports this project's own models for both peers: from_keras.py FOLDER...

Each folder is named after its model.
"""

import sys
from pathlib import Path

import from_tflite
import keras
import numpy as np
import tensorflow as tf
import train
from safetensors.numpy import load_file

Example = tuple[keras.Model, np.ndarray, np.ndarray]


def fashion_mnist() -> Example:
    data, samples = Path(train.__file__).parent / "data", 3
    model = train.build()
    tensors = load_file(data / "weights.safetensors")
    for layer in model.layers:
        layer.set_weights([tensors[f"{layer.name}/{weight.name}"] for weight in layer.weights])
    images = train.scaled(train.read_idx(data / "t10k-images-idx3-ubyte.gz"))
    return model, images[:samples], load_file(data / "keras_logits.safetensors")["logits"][:samples]


def trivial() -> Example:
    """It takes only as long as a call does."""
    one = np.ones((1, 1), np.float32)
    return keras.Sequential([keras.Input((1,)), keras.layers.ReLU()]), one, one


def export(folder: Path) -> None:
    model, samples, expected = {"fashion_mnist": fashion_mnist, "trivial": trivial}[folder.name]()
    np.save(folder / "input.npy", samples)
    np.save(folder / "expected.npy", expected)
    image = keras.Input(samples.shape[1:], batch_size=1)
    converter = tf.lite.TFLiteConverter.from_keras_model(keras.Model(image, model(image)))
    (folder / "nhwc.tflite").write_bytes(converter.convert())
    from_tflite.convert(folder)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        export(Path(argument))
