"""Runs ONNX's own operator tests through the reader: sweep.py INTERPRET FOLDER. Needs the onnx package.

Each test is tried with its first input given at run time, with all of its floats, and with none. A test may be refused,
but one that imports must give the right values.
"""

import collections
import re
import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx import helper, numpy_helper
from onnx.backend.test.case import node
from records import TYPES, save

# Where the reader differs from ONNX's reference on purpose.
DIFFERENT = {
    r"resize_downsample_scales_linear_align_corners": "PyTorch and ONNX Runtime divide by the size that is rounded",
    r"dilations_large_count_include_pad_is_1_ceil": "PyTorch and ONNX Runtime do not count what overhangs the pad",
}


def is_plain(value):
    return isinstance(value, np.ndarray | np.generic) and value.dtype in TYPES


def variants(case):
    inputs, outputs = (
        [numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else x for x in side] for side in case.data_sets[0]
    )
    if not all(map(is_plain, outputs)) or not all(isinstance(x, np.ndarray | np.generic) for x in inputs):
        return
    first = [0] if inputs and is_plain(inputs[0]) else []
    floats = [i for i, x in enumerate(inputs) if x.dtype == np.float32]
    for label, live in {tuple(chosen): (label, chosen) for label, chosen in enumerate([[], floats, first])}.values():
        model = onnx.ModelProto()
        model.CopyFrom(case.model)
        for i, declared in enumerate(model.graph.input):
            if i not in live:
                model.graph.initializer.append(numpy_helper.from_array(np.asarray(inputs[i]), declared.name))
        if not live:
            model.graph.input.append(helper.make_tensor_value_info("unused", onnx.TensorProto.FLOAT, [1]))
        yield f"{case.name}_{label}", model, [inputs[i] for i in live] or [np.zeros(1, np.float32)], outputs


def main(interpret, folder):
    warnings.simplefilter("ignore")
    if not folder.exists():
        folder.mkdir(parents=True)
        for case in node.collect_testcases():
            for name, model, inputs, outputs in variants(case):
                save(folder / name, model.SerializeToString(), inputs, outputs)
    models = sorted(folder.glob("*.onnx"))
    report = subprocess.run([interpret, "--tolerance", "1e-3", *models], capture_output=True, text=True, check=False)
    (folder / "report.txt").write_text(report.stdout)
    if report.returncode not in (0, 1) or report.stderr:
        sys.exit(f"the reader crashed:\n{report.stderr}")
    counts = collections.Counter(right=len(models))
    for failure in report.stdout.split("FAILED ")[1:]:
        name = Path(failure.split(":")[0]).stem
        verdict = "refused" if "was recorded as" not in failure else "wrong"
        if verdict == "wrong" and any(re.search(pattern, name) for pattern in DIFFERENT):
            verdict = "different on purpose"
        if verdict == "wrong":
            print(failure.strip())
        counts.update({verdict: 1, "right": -1})
    print(dict(counts))
    sys.exit(counts["wrong"] > 0)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
