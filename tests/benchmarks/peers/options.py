"""Compares the CPU engine with LiteRT (XNNPACK), ONNX Runtime and OpenVINO, and prints Markdown tables.

tables:
  speed         latency on one thread, beside LiteRT and ONNX Runtime (by default, on the twelve models)
  transformers  latency on one thread, error and arena, beside ONNX Runtime and OpenVINO (the six transformers)
  footprint     time to the first result, peak memory, size and build time (the twelve models)
  threads       the generated program on several threads against one (resnet50)
  pixels        the generated program on ten times the pixels (resnet18 and mobilenet_v2)

The first run downloads PyTorch and TensorFlow to convert the models, which takes about 8 GB of disk. The
transformers take 3 GB more, and three of them come from Hugging Face.
"""

import argparse
import os
from pathlib import Path

from catalogue import EXTRA, MLPERF_TINY, TORCHVISION, TRANSFORMERS
from processes import ROOT

DEFAULT_MODELS = {
    "speed": MLPERF_TINY + TORCHVISION,
    "transformers": TRANSFORMERS,
    "footprint": MLPERF_TINY + TORCHVISION,
    "threads": ["resnet50"],
    "pixels": ["resnet18", "mobilenet_v2"],
}
ALLOWED_MODELS = {
    "speed": MLPERF_TINY + TORCHVISION + EXTRA,
    "transformers": TRANSFORMERS,
    "footprint": MLPERF_TINY + TORCHVISION + EXTRA,
    "pixels": TORCHVISION,
}


def absolute(text: str) -> Path:
    return Path(text).resolve()


def parse() -> argparse.Namespace:
    """`tables` maps each table that is wanted to the names of its models."""
    known = MLPERF_TINY + TORCHVISION + EXTRA + TRANSFORMERS
    parser = argparse.ArgumentParser(
        "peers.sh", description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="MODEL", help=", ".join(known))
    add("--tables", default="speed,footprint", help="with commas between them (default: %(default)s)")
    add("--rounds", type=int, default=15, metavar="N", help="alternating rounds (default: %(default)s)")
    add("--threads", type=int, default=2, metavar="N", help="for the table of threads (default: %(default)s)")
    add("--flags", default="-O2 -march=native", help="for $CXX, written --flags='...' (default: %(default)s)")
    add("--tool", type=absolute, metavar="PATH", help="a built constshape (default: builds one)")
    add("--models", type=absolute, default=ROOT.parent / "shared/models", metavar="DIR", help="holds MLPerf Tiny's")
    add("--work", type=absolute, default=ROOT / "build/peers", metavar="DIR", help="keeps all that is made")
    add("--trials", action="store_true", help="lists every setting of the peers that is tried")
    options = parser.parse_intermixed_args()

    tables = options.tables.split(",")
    for kind, given, valid in [("model", options.names, known), ("table", tables, list(DEFAULT_MODELS))]:
        for name in given:
            if name not in valid:
                parser.error(f"there is no {kind} '{name}'. There are: {', '.join(valid)}")
    options.tables = {table: list(dict.fromkeys(options.names)) or DEFAULT_MODELS[table] for table in tables}
    if options.rounds < 1 or options.threads < 2:
        parser.error("--rounds must be at least 1, and --threads at least 2")
    if "threads" in tables and options.threads > len(os.sched_getaffinity(0)):
        parser.error(f"this process may not use {options.threads} cores")
    for table, allowed in ALLOWED_MODELS.items():
        if not set(options.tables.get(table, [])) <= set(allowed):
            parser.error(f"the table '{table}' takes only these models: {', '.join(allowed)}. See --tables")
    if options.tool and not (options.tool.is_file() and os.access(options.tool, os.X_OK)):
        parser.error(f"{options.tool} is not a program")
    for name in MLPERF_TINY:
        files = [options.models / name / file for file in ("model.tflite", "input.npy", "expected.npy")]
        if any(name in names for names in options.tables.values()) and not all(map(Path.is_file, files)):
            parser.error(
                f"{options.models / name} must hold model.tflite, input.npy and expected.npy. The MLPerf Tiny models "
                f"are not part of the project: give their folder with --models, or choose from {', '.join(TORCHVISION)}"
            )
    return options
