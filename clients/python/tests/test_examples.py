import re
import subprocess
import sys
from pathlib import Path

import tickd

ROOT = Path(__file__).parents[3]


def test_the_tour_runs_and_leaves_the_server_as_it_found_it(share):
    with tickd.launch() as sim:
        share(sim)
        output = subprocess.check_output([sys.executable, ROOT / "client-examples/python/tour.py"], text=True)
        (status,) = sim.worlds()
    assert (status.paused, status.real_time_factor) == (False, 1)

    last_watched = int(re.findall(r"^tick (\d+): the ball is at \[", output, re.MULTILINE)[-1])
    assert last_watched >= 60
    assert output.splitlines()[-3:] == [
        f"one more tick makes {last_watched + 1}",
        "after 2.0 s the ball rests at z = 0.10 m",
        "kicked, it rises to z = 1.4 m",
    ]


def test_the_arm_picks_up_the_block_and_puts_it_down(sim, share):
    share(sim)
    output = subprocess.check_output([sys.executable, ROOT / "client-examples/python/pick_and_place.py"], text=True)
    assert output.splitlines() == [
        "lifted to z = 0.14 m by ['left_finger', 'right_finger']",
        "put down at (0.30, 0.30, 0.02)",
    ]
