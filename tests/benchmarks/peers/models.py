"""Each model's folder: its inputs, its source framework's outputs, and its files for the peers.

A file's name tells what it takes. `nhwc` is the layout of input.npy, `nchw` has the channels first, and `_u8` has 128
added to its int8 input and output. Any other takes input.npy as it is, and input_1.npy... as its further inputs.
"""

import filecmp
import shutil
import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from catalogue import EXTRA, MLPERF_TINY, TORCHVISION, TRANSFORMERS, TRIVIAL
from environments import converters_python
from processes import HERE, ROOT, note, run
from runner import Sample

CONVERTERS = {
    "from_tflite.py": MLPERF_TINY,
    "from_torchvision.py": TORCHVISION,
    "from_keras.py": [*EXTRA, TRIVIAL],
    "from_transformers.py": TRANSFORMERS,
}
COPIES = {"model.tflite": "nhwc.tflite", "input.npy": "input.npy", "expected.npy": "expected.npy"}


@dataclass(frozen=True)
class Model:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def is_large(self) -> bool:
        return self.name in TORCHVISION or self.is_transformer

    @property
    def is_transformer(self) -> bool:
        return self.name in TRANSFORMERS

    @property
    def is_int8(self) -> bool:
        return bool(self.samples[0][0].dtype == np.int8)

    @property
    def source(self) -> Path:
        """The file that constshape imports."""
        if self.is_transformer:
            return self.folder / "model.onnx"
        return self.folder / ("nchw.onnx" if self.is_large else "nhwc.tflite")

    @cached_property
    def samples(self) -> list[Sample]:
        """Batches of one."""
        stacks = [np.load(file)[:, np.newaxis] for file in sorted(self.folder.glob("input*.npy"))]
        return list(zip(*stacks, strict=True))

    @cached_property
    def expected(self) -> np.ndarray:
        return np.load(self.folder / "expected.npy")


def input_for(file: Path, sample: Sample) -> Sample:
    if file.stem.startswith("nchw"):
        sample = [x.transpose(0, 3, 1, 2) for x in sample]
    return [np.ascontiguousarray(x.view(np.uint8) ^ 128 if "_u8" in file.stem else x) for x in sample]


def output_of(file: Path, output: np.ndarray) -> np.ndarray:
    return output.astype(np.float64).ravel() - (128 if "_u8" in file.stem else 0)


def prepare(names: set[str], work: Path, mlperf_tiny: Path) -> dict[str, Model]:
    """Converts those that are not in the work folder yet."""
    cache = work / "models"
    cache.mkdir(exist_ok=True)

    def copies(name: str) -> dict[Path, str]:
        return {mlperf_tiny / name / file: copy for file, copy in COPIES.items()} if name in MLPERF_TINY else {}

    def is_cached(name: str) -> bool:
        folder = cache / name
        return folder.exists() and all(filecmp.cmp(file, folder / copy) for file, copy in copies(name).items())

    for script, its_names in CONVERTERS.items():
        if missing := [name for name in its_names if name in names and not is_cached(name)]:
            python = converters_python(work)
            note(f"Converting {', '.join(missing)}")
            with tempfile.TemporaryDirectory(dir=work) as staging:
                folders = [Path(staging, name) for name in missing]
                for folder in folders:
                    folder.mkdir()
                    for file, copy in copies(folder.name).items():
                        shutil.copyfile(file, folder / copy)
                reused = f"{ROOT}/tests/tool/onnx/record:{ROOT}/examples/fashion_mnist"
                run([python, HERE / "convert" / script, *folders], PYTHONPATH=reused)
                for folder in folders:
                    shutil.rmtree(cache / folder.name, ignore_errors=True)
                    folder.rename(cache / folder.name)
    return {name: Model(cache / name) for name in names}
