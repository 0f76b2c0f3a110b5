"""The benchmark still runs. Nothing here is timed."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path


def test_every_row_runs_and_the_stream_keeps_its_size():
    programs = Path(shutil.which(os.environ.get("TICKD_BIN", "tickd"))).parent
    command = [sys.executable, Path(__file__).with_name("compare.py"), programs, "--quick"]
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert "is not built" not in printed
    sizes = dict(re.findall(r"  (.*): (.*) B a body", printed))
    assert {name: round(float(size)) for name, size in sizes.items()} == {
        "moving": 32,
        "moving, compact": 13,
        "asleep": 0,
    }
