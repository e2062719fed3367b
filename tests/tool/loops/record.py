"""Exports Keras's recurrent layers, writes other loops by hand, and records what LiteRT and ONNX Runtime answer.

usage: record.py export   needs tensorflow, tf2onnx and onnxruntime
       record.py litert   then needs ai-edge-litert and tflite-micro
"""

import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
FIXTURES = HERE / "fixtures"
sys.path += [str(HERE.parent / "onnx/record"), str(HERE.parent / "tflite/record")]


def keras_models():
    """For each name: the formats, and the model."""
    import keras
    from keras import layers

    def model(*stack, shape=(5, 3), batch=1, dtype="float32"):
        return keras.Sequential([keras.Input(shape, batch, dtype), *stack])

    def with_state(layer, count):
        inputs = [keras.Input((5, 3), 2), *(keras.Input((layer.units,), 2) for _ in range(count))]
        return keras.Model(inputs, layer(inputs[0], initial_state=inputs[1:]))

    both, tflite = ("tflite", "onnx"), ("tflite",)  # tf2onnx writes ONNX's own LSTM, and no loop.
    sequences = {"return_sequences": True}
    return {
        "lstm": (tflite, model(layers.LSTM(4, name="memory", **sequences))),
        "lstm_with_state": (tflite, with_state(layers.LSTM(4, return_state=True, **sequences), 2)),
        "lstm_options": (tflite, model(layers.LSTM(3, "relu", "hard_sigmoid", use_bias=False))),
        "lstm_square": (tflite, model(layers.LSTM(3, use_bias=False))),
        "gru_options": (both, model(layers.GRU(2, recurrent_activation="hard_sigmoid", recurrent_dropout=0.1))),
        "gru": (both, model(layers.GRU(4, name="memory"))),
        "gru_with_state": (both, with_state(layers.GRU(4, return_state=True), 1)),
        "gru_backwards": (both, model(layers.GRU(4, reset_after=False, go_backwards=True, **sequences), batch=2)),
        "gru_both_ways": (both, model(layers.Bidirectional(layers.GRU(2, **sequences)))),
        "stack": (both, model(layers.SimpleRNN(4, None, **sequences), layers.GRU(1), layers.Dense(2), shape=(5, 1))),
        "long": (both, model(layers.SimpleRNN(1, **sequences), shape=(1100, 1))),
        "other_activation": (both, model(layers.GRU(4, "elu", **sequences))),
        "stateful": (tflite, model(layers.LSTM(4, stateful=True, **sequences), layers.GRU(2, stateful=True))),
        "halves": (tflite, model(layers.GRU(4, "elu"))),
        "masked": (both, model(layers.Masking(), layers.SimpleRNN(2, **sequences), batch=2)),
    }


def export_keras():
    import onnx
    import onnxruntime
    import tensorflow as tf
    from case import values
    from records import save

    for name, (formats, model) in keras_models().items():
        for i, weight in enumerate(model.trainable_weights):
            weight.assign(values(f"{name}{i}", weight.shape, 0.8))
        inputs = [values(f"{name}.input{i}", x.shape) for i, x in enumerate(model.inputs)]
        if name == "masked":
            inputs[0][0, 2] = inputs[0][1, 3:] = 0
        if "onnx" in formats:  # Keras exports only a model that has been called.
            model(inputs if len(inputs) > 1 else inputs[0])
        converter = tf.lite.TFLiteConverter.from_keras_model(model)
        if name == "halves":
            converter.optimizations, converter.target_spec.supported_types = [tf.lite.Optimize.DEFAULT], [tf.float16]
        (FIXTURES / f"tflite_{name}.tflite").write_bytes(converter.convert())
        if "onnx" in formats:
            with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
                model.export(file.name, format="onnx", verbose=False)
                proto = onnx.load(file.name)
            session = onnxruntime.InferenceSession(proto.SerializeToString())
            outputs = session.run(None, {port.name: x for port, x in zip(session.get_inputs(), inputs, strict=True)})
            save(FIXTURES / f"onnx_{name}", proto.SerializeToString(), inputs, outputs)


def export_tensorflow():
    import tensorflow as tf

    def rereads(x):
        """Each trip reads the array that it writes."""
        array = tf.TensorArray(tf.float32, 4, element_shape=[3], clear_after_read=False).write(0, x[0])
        for i in tf.range(1, 4):
            array = array.write(i, tf.sin(array.read(i - 1)) + x[i])
        return array.stack()

    def scatters(x):
        """It writes the rows from the last to the first, and leaves every other one."""
        array = tf.TensorArray(tf.float32, 8, element_shape=[3])
        for i in tf.range(4):
            array = array.write(6 - 2 * i, x[i] * tf.cast(i + 1, tf.float32))
        return array.stack()

    def refused_open_end(x):
        while tf.reduce_sum(tf.abs(x)) > 0.1:
            x = x / 2
        return x

    for function in (rereads, scatters, refused_open_end):
        traced = tf.function(function).get_concrete_function(tf.TensorSpec([4, 3]))
        converted = tf.lite.TFLiteConverter.from_concrete_functions([traced], traced).convert()
        (FIXTURES / f"tflite_{function.__name__}.tflite").write_bytes(converted)


def export_by_hand():
    import onnx
    import onnxruntime
    from case import values
    from records import save

    for path in sorted(HERE.glob("by_hand/*.txt")):
        proto = onnx.parser.parse_model('<ir_version: 10, opset_import: ["": 18]>\n' + path.read_text())
        session = onnxruntime.InferenceSession(proto.SerializeToString())
        inputs = {port.name: values(port.name, port.shape) for port in session.get_inputs()}
        save(FIXTURES / f"onnx_{path.stem}", proto.SerializeToString(), inputs.values(), session.run(None, inputs))


def record_litert():
    import litert
    import record_stateful
    from assembler import packed, schema

    for path in sorted(FIXTURES.glob("*.tflite")):
        if "refused" not in path.stem:
            (record_stateful if "stateful" in path.stem else litert).write_record(path)

    # The converter gave no int8 loop when it was tried, so a carried tensor is made int8 here.
    model = schema.ModelT.InitFromPackedBuf((FIXTURES / "tflite_scatters.tflite").read_bytes(), 0)
    body = model.subgraphs[2]
    carried = body.tensors[body.inputs[-1]]
    carried.type, carried.quantization = schema.TensorType.INT8, schema.QuantizationParametersT()
    carried.quantization.scale, carried.quantization.zeroPoint = [0.5], [0]
    (FIXTURES / "tflite_refused_int8.tflite").write_bytes(packed(model))


if __name__ == "__main__":
    if sys.argv[1:] == ["export"]:
        export_keras()
        export_tensorflow()
        export_by_hand()
    elif sys.argv[1:] == ["litert"]:
        record_litert()
    else:
        sys.exit(__doc__)
