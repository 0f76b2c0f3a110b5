"""Runs tickd beside bare rapier, MuJoCo, PyBullet and EnvPool on the same work, and prints the ratios.

    cargo build --release -p tickd -p tickd-bench
    python3 -m venv target/peers && target/peers/bin/pip install -r tests/bench/requirements.txt -e clients/python
    target/peers/bin/python tests/bench/compare.py target/release

It takes some minutes, on Linux, and wants an otherwise idle machine. The contenders of a row take turns in random
order. A ratio is of their total times, and its brackets hold the 10th and 90th percentiles of the turns' own ratios.
"""

import argparse
import os
import re
import sys
import tempfile
import time
import warnings
from contextlib import ExitStack
from pathlib import Path

from rows import boxes, lockstep, presets, robots, stream, vector
from rows.track import MissingError, Track

import tickd

ROWS = {
    "boxes": boxes.grid,
    "pile": boxes.pile,
    "daemon": boxes.daemon,
    "watchers": boxes.watchers,
    "scale": boxes.scale,
    "lockstep": lockstep.all_cores,
    "lockstep-one-core": lockstep.one_core,
    "pendulum-env": vector.pendulum,
    "ant-env": vector.ant,
    "robots": robots.steps,
    "presets": presets.errors,
    "stream": stream.sizes,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("programs", type=Path, help="the folder that holds tickd and tickd-bench")
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)}; by default, all")
    parser.add_argument("--quick", action="store_true", help="small scenes and few turns, only to see that it works")
    options = parser.parse_intermixed_args()
    if unknown := [row for row in options.rows if row not in ROWS]:
        parser.error(f"there is no row {unknown[0]!r}; the rows are {', '.join(ROWS)}")
    if not (options.programs / "tickd").is_file():
        parser.error(f"{options.programs} holds no tickd; run cargo build --release -p tickd -p tickd-bench")

    warnings.simplefilter("ignore", tickd.ServerWarning)
    warnings.filterwarnings("ignore", ".*is deprecated")
    sys.stdout.reconfigure(line_buffering=True)
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores, load = len(os.sched_getaffinity(0)), os.getloadavg()[0]
    print(f"{processor[1] if processor else 'An unnamed processor'}, {cores} cores, at a load of {load:.1f}")
    if options.quick:
        print("This is a quick run: its scenes are small, and its figures mean nothing.")
    start = time.monotonic()
    for row in options.rows or ROWS:
        print(f"\n== {row}")
        with tempfile.TemporaryDirectory() as folder, ExitStack() as resources:
            try:
                ROWS[row](Track(options.programs.resolve(), Path(folder), resources, options.quick))
            except MissingError as missing:
                print(f"  skipped: {missing}")
    print(f"\nDone in {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
