"""The two Python environments. The converters have their own, since they hold LiteRT at an older version."""

import sys
from pathlib import Path

from processes import note, run


def runtimes_python(work: Path) -> Path:
    folder = work / "runtimes"
    python, uv = folder / "bin/python", folder / "bin/uv"
    is_new = not uv.exists()
    if is_new:
        note("Installing the peers")
        run([sys.executable, "-m", "venv", folder])
        run([python, "-m", "pip", "install", "uv"])
    try:
        run([uv, "pip", "install", "--python", python, "--upgrade", "ai-edge-litert", "onnxruntime"])
        run([uv, "pip", "install", "--python", python, "--upgrade", "--no-deps", "openvino"])  # Without its telemetry.
    except SystemExit:
        if is_new:
            raise
        run([python, "-c", "import ai_edge_litert, onnxruntime, openvino"])
        note("warning: the peers could not be upgraded, so they may not be the newest")
    return python


def converters_python(work: Path) -> Path:
    folder, uv = work / "converters", work / "runtimes/bin/uv"
    if not folder.exists():
        note("Installing the converters")
        run([uv, "venv", "--python", sys.executable, folder])
    packages = ["litert-torch", "torchvision", "tf2onnx", "tensorflow-cpu", "safetensors"]
    packages += ["transformers", "timm", "onnxscript", "onnxruntime"]
    run([uv, "pip", "install", "--python", folder, *packages])
    return folder / "bin/python"
