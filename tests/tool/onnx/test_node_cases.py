"""ONNX's own tests of its operators, through the interpreter. It needs the packages in requirements.txt.

A case may be refused, but one that imports must give ONNX's values. Each is tried with different inputs made constants.
"""

import os
import re
import sys
import unittest
import warnings

from harness import TYPES, Array, ToolTest, run, write_safetensors

try:
    import numpy as np
    import onnx
    from onnx.backend.test.case.node import collect_testcases
except ImportError:
    print("skipped: the packages in requirements.txt are not installed")
    sys.exit(77)

# Which inputs are given at run time, and how many cases must then pass. Raise these numbers as more do.
VARIANTS = {
    "data": (lambda index, x: index == 0 or x.dtype.kind == "f", 1416),
    "first": (lambda index, x: index == 0, 1494),
    "all": (lambda index, x: True, 1175),
    "none": (lambda index, x: False, 1606),
}
# The same for "data", counting only operators with one output, and not their expansions into others.
FLOOR_OF_PLAIN_CASES = 821

# Where the tool differs from ONNX's reference, as docs/importing.md says.
DIFFERENT = {
    "log1p_near_negative_one_float64": "float64 is computed in float32, with a warning, and this input rounds to -1",
    "resize_downsample_scales_linear_align_corners": "PyTorch and ONNX Runtime divide by the size that is rounded",
    "dilations_large_count_include_pad_is_1_ceil": "PyTorch and ONNX Runtime do not count what overhangs the pad",
}

KINDS = {np.dtype(dtype): kind for kind, (dtype, _) in TYPES.items()}


def arrays(values):
    values = [onnx.numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else x for x in values]
    return [np.asarray(x) for x in values] if all(isinstance(x, np.ndarray | np.generic) for x in values) else None


def write_case(stem, case, inputs, outputs, live):
    model = onnx.ModelProto()
    model.CopyFrom(case.model)
    for index, (declared, x) in enumerate(zip(case.model.graph.input, inputs, strict=True)):
        if index not in live:
            model.graph.initializer.append(onnx.numpy_helper.from_array(x, declared.name))
    if not live:
        model.graph.input.append(onnx.helper.make_tensor_value_info("unused", onnx.TensorProto.FLOAT, [1]))
    stem.with_suffix(".onnx").write_bytes(model.SerializeToString())
    record = {f"input{i}": x for i, x in enumerate([inputs[index] for index in live] or [np.zeros(1, np.float32)])}
    record |= {f"output{i}": y for i, y in enumerate(outputs)}
    tensors = {key: Array(KINDS[x.dtype], x.shape, x.tobytes()) for key, x in record.items()}
    write_safetensors(stem.with_suffix(".safetensors"), tensors)


class NodeCases(ToolTest):
    @classmethod
    def setUpClass(cls):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            cases = [(case, *map(arrays, case.data_sets[0])) for case in collect_testcases()]
        cls.cases = [
            (case, inputs, outputs)
            for case, inputs, outputs in cases
            if inputs is not None and outputs is not None and all(y.dtype in KINDS for y in outputs)
        ]

    def passing(self, is_live):
        """The names of the cases that give the right values. It fails if one gives others."""
        by_tolerance = {1e-4: [], 2e-3: []}
        for case, inputs, outputs in self.cases:
            live = [index for index, x in enumerate(inputs) if is_live(index, x) and x.dtype in KINDS]
            if (inputs and is_live(0, inputs[0]) and 0 not in live) or any(inputs[i].size == 0 for i in live):
                continue  # No network can be given such an input.
            write_case(self.folder / case.name, case, inputs, outputs, live)
            halves = any(x.dtype == np.float16 for x in inputs + outputs)
            by_tolerance[2e-3 if halves else 1e-4].append(case.name)
        failures = {}
        for tolerance, names in by_tolerance.items():
            command = [os.environ["CONSTSHAPE_INTERPRET"], "--tolerance", tolerance, *(f"{x}.onnx" for x in names)]
            report = self.expect(run(command, folder=self.folder), code=(0, 1), says="give the recorded values")
            failures |= dict(failure.split(".onnx: ", 1) for failure in report.stdout.split("FAILED ")[1:])
        if "-v" in sys.argv:
            print(*(f"{name}: {why.strip()}" for name, why in failures.items()), sep="\n")
        wrong = {name: why for name, why in failures.items() if not why.startswith("refused")}
        self.assertEqual({name: why for name, why in wrong.items() if not re.search("|".join(DIFFERENT), name)}, {})
        return {name for names in by_tolerance.values() for name in names} - set(failures)

    def test_none_is_wrong_and_no_fewer_pass(self):
        self.maxDiff = None
        plain = {case.name for case, _, outputs in self.cases if len(outputs) == 1 and "_expanded" not in case.name}
        products = {case.name for case, _, _ in self.cases if re.match("test_(attention|einsum|matmul_)", case.name)}
        self.assertGreater(len(products), 100)
        recurrent = {case.name for case, _, _ in self.cases if re.match("test_(lstm|gru|(simple_)?rnn)", case.name)}
        self.assertGreater(len(recurrent), 17)
        for variant, (is_live, floor) in VARIANTS.items():
            with self.subTest(variant):
                passing = self.passing(is_live)
                print(
                    f"{variant}: {len(passing)} of {len(self.cases)} pass, {len(passing & plain)} of {len(plain)} plain"
                )
                self.assertGreaterEqual(len(passing), floor)
                self.assertEqual(products - passing, set())
                if variant in ("first", "none"):  # Their weights must be constants.
                    self.assertEqual(recurrent - passing, {"test_lstm_with_peepholes"})
                self.assertGreaterEqual(len(passing & plain), FLOOR_OF_PLAIN_CASES if variant == "data" else 0)


if __name__ == "__main__":
    unittest.main()
