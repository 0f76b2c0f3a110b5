"""Wears a server for ten minutes, and fails unless its memory, threads and descriptors end flat.

    .venv/bin/python tests/soak/soak.py target/release/tickd

It runs on Linux, and talks only to a server of its own on loopback. docs/testing.md has the rule and the figures.
"""

import argparse
import contextlib
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from pathlib import Path

from flatness import Usage, growth_under_load, left_at_rest, tenths
from loads import HISTORY_BYTES, Loads

import tickd

WATCHERS = 100
SPAWNS_A_MINUTE = 10_000
WORLDS_A_MINUTE = 100
KILLS_A_MINUTE = 3
# Leases and the network runtime's spare threads last 10 s.
REST_SECONDS = 15
LONGEST_REST_SECONDS = 120
LONGEST_OVERRUN = 5


@contextlib.contextmanager
def serve(binary: Path, token: str) -> Iterator[tuple[subprocess.Popen[str], str]]:
    """As the image runs it, with a state folder and a token. Metrics are on, since each world adds to them."""
    with tempfile.TemporaryDirectory(prefix="tickd-soak-") as folder:
        command = [binary.resolve(), "serve", "--listen=127.0.0.1:0", "--metrics=127.0.0.1:0", "--log=error"]
        command += [f"--history={HISTORY_BYTES}", f"--state-dir={folder}/state", f"--record-dir={folder}/recordings"]
        environment = {name: value for name, value in os.environ.items() if not name.startswith("TICKD_")}
        with subprocess.Popen(
            command, env=environment | {"TICKD_TOKEN": token}, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                if not (line := server.stdout.readline()):
                    sys.exit("the server did not start")
                yield server, line.split()[-1]
            finally:
                server.kill()


def wear(loads: Loads, pid: int, minutes: int) -> tuple[list[Usage], Counter[str]]:
    """Gives a sample for each second, and what was done."""
    samples = []
    with ThreadPoolExecutor(WATCHERS + 3) as pool:
        watchers = [pool.submit(loads.watch, seed) for seed in range(WATCHERS)]
        counted = [
            pool.submit(loads.spawn_and_remove, SPAWNS_A_MINUTE * minutes),
            pool.submit(loads.make_and_delete_worlds, WORLDS_A_MINUTE * minutes),
            pool.submit(loads.kill_clients, KILLS_A_MINUTE * minutes),
        ]
        try:
            while not all(load.done() for load in counted):
                for load in wait(watchers + counted, 1, FIRST_EXCEPTION).done:
                    load.result()
                samples.append(Usage.of(pid))
                if len(samples) > LONGEST_OVERRUN * 60 * minutes:
                    sys.exit("this machine cannot keep up with the load")
        finally:
            loads.over.set()
    return samples, sum((load.result() for load in watchers + counted), Counter())


def soak(binary: Path, minutes: int) -> list[str]:
    """Gives what is wrong."""
    token = secrets.token_hex(32)
    with serve(binary, token) as (server, address), tickd.connect(address, token=token) as sim:
        loads = Loads(sim, token, 60 * minutes)
        time.sleep(REST_SECONDS)
        # The least of several, since a checkpoint that is being written has files open.
        before = min((Usage.of(server.pid) for _ in range(100)), key=lambda usage: usage.descriptors)
        print(f"at rest, before  {before}", flush=True)
        loads.fill_remembered_requests()
        print(f"requests filled  {Usage.of(server.pid)}", flush=True)

        start = time.monotonic()
        samples, done = wear(loads, server.pid, minutes)
        seconds = time.monotonic() - start
        for number, median in enumerate(tenths(samples), 1):
            print(f"tenth {number:2}, median {median}")
        print(f"the most memory  {max(samples, key=lambda usage: usage.memory_mb)}")

        time.sleep(REST_SECONDS)
        for _ in range(LONGEST_REST_SECONDS - REST_SECONDS):
            after = Usage.of(server.pid)
            if not (left := loads.leftovers() + left_at_rest(before, after, len(os.sched_getaffinity(0)))):
                break
            time.sleep(1)
        print(f"at rest, after   {after}")
        print(f"in {seconds:.0f} s: " + ", ".join(f"{count:,} {what}" for what, count in done.items()))
        failed = [f"{status.world} failed: {status.failure}" for status in sim.worlds() if status.failure]
        return growth_under_load(samples) + left + failed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("binary", type=Path, help="a release build of tickd")
    parser.add_argument("--minutes", type=int, default=10, help="a shorter run may end before the caches are full")
    options = parser.parse_args()
    if options.minutes < 1:
        parser.error("--minutes must be at least 1")
    if faults := soak(options.binary, options.minutes):
        sys.exit("not flat: " + "; ".join(faults))
    print("flat")
