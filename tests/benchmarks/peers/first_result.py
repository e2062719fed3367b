"""Loads a model in a peer and runs it once: first_result.py INPUT [MODULE FILE SETTING]

With only an input, it does all but that, which shows what Python and numpy cost.
"""

import importlib
import os
import sys
from pathlib import Path

import numpy as np

sample = np.load(sys.argv[1])
if len(sys.argv) > 2:
    module, file, setting = sys.argv[2:]
    runner = importlib.import_module(module).load(Path(file), setting)
    runner.write([sample])
    runner.run()
    runner.read()
os._exit(0)  # Tidying up comes after the first result.
