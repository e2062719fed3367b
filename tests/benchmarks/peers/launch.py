"""Checks the options, installs the peers, and hands over to main.py in their environment."""

import os
import sys

import options
from environments import runtimes_python
from processes import HERE

python = runtimes_python(options.parse().work)
os.execv(python, [python, HERE / "main.py", *sys.argv[1:]])
