"""Converts whole Keras applications, with random weights, and records LiteRT's outputs: `sweep.py FOLDER [NAME...]`.

Compare them with `interpret FOLDER/*.tflite`. They are too large to keep, and too slow for the tests.
"""

import sys
from pathlib import Path

import keras
import tensorflow as tf
from case import values
from litert import write_record

SIZES = {
    "MobileNetV2": (225, 300),
    "MobileNetV3Small": (65, 48),
    "EfficientNetB0": (49, 64),
    "EfficientNetV2B0": (48, 48),
    "ResNet50V2": (33, 40),
    "DenseNet121": (32, 37),
    "InceptionV3": (75, 75),
    "Xception": (71, 71),
    "NASNetMobile": (32, 32),
    "ConvNeXtTiny": (32, 32),
}


def convert(name: str) -> bytes:
    keras.utils.set_random_seed(0)
    shape = (*SIZES[name], 3)
    model = getattr(keras.applications, name)(weights=None, input_shape=shape, classes=10, classifier_activation=None)
    # Without statistics that fit them, random weights let the signal die out, and any import would match.
    for layer in model.layers:
        if isinstance(layer, keras.layers.BatchNormalization):
            layer.momentum = 0
    model(values(name, (8, *shape), 100), training=True)
    return bytes(tf.lite.TFLiteConverter.from_keras_model(model).convert())


if __name__ == "__main__":
    for application in sys.argv[2:] or SIZES:
        path = Path(sys.argv[1]) / f"{application}.tflite"
        path.write_bytes(convert(application))
        write_record(path, scale=100)
