"""Runs programs natively, and records their output as what the sandbox must print.

Usage: python regenerate.py [NAME...], with CPython 3.15 and requirements.txt installed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = {"PYTHONPATH": str(HERE), "TZ": "UTC", "MPLBACKEND": "agg", "PYTHONUTF8": "1"}

if sys.version_info[:2] != (3, 15):
    sys.exit("The expected output must come from CPython 3.15.")
for program in sorted((HERE / "programs").glob("*.py")):
    if sys.argv[1:] and program.stem not in sys.argv[1:]:
        continue
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(HERE / "data", Path(folder, "data"))
        output = subprocess.check_output(
            [sys.executable, program], cwd=folder, env=os.environ | ENVIRONMENT
        )
    program.with_suffix(".out").write_bytes(output)
