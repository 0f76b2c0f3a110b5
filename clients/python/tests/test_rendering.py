import asyncio
import contextlib
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import gymnasium
import numpy as np
import pytest

import tickd
from tickd.gym import CARTPOLE, Env, VectorEnv

SMALL = {"render_mode": "rgb_array", "width": 200, "height": 120}


def cart_column(picture):
    """Where the blue cart is. The sky is blue too, but paler."""
    red, _, blue = np.moveaxis(picture.astype(int), -1, 0)
    columns = np.nonzero((blue > 120) & (blue > 2.2 * red))[1]
    assert len(columns) > 5
    return np.median(columns)


@pytest.fixture
def display(monkeypatch, tmp_path):
    # The viewer remembers its window there.
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    monkeypatch.setenv("HOME", str(tmp_path))
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "640x480x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
        yield
        server.terminate()


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    """Puts a Python script in the viewer's place."""

    def install(code):
        path = tmp_path / "viewer"
        path.write_text(f"#!{sys.executable}\nimport sys\n{code}")
        path.chmod(0o755)
        monkeypatch.setenv("TICKD_VIEWER_BIN", str(path))

    return install


def test_each_picture_is_of_the_present_state():
    with gymnasium.make("tickd/Cartpole-v0", **SMALL) as env:
        assert env.metadata["render_fps"] == 60
        env.reset(seed=0)
        first, columns = env.render(), []
        assert (first.shape, first.dtype) == ((120, 200, 3), np.uint8)
        for position in [-2, 0, 2]:
            env.unwrapped.world.set_joint_state(position={"slider": position})
            columns.append(cart_column(env.render()))
        assert (np.diff(columns) > 10).all()
        env.reset(seed=0)
        assert np.array_equal(env.render(), first)
    with pytest.raises(tickd.ClosedError):
        env.render()


def test_a_vector_gives_a_picture_of_each_world():
    with contextlib.closing(gymnasium.make_vec("tickd/Cartpole-v0", 3, **SMALL)) as envs:
        envs.reset(seed=0)
        for index, position in enumerate([-2, 0, 2]):
            envs.batch.world(index).set_joint_state(position={"slider": position})
        first, second, third = map(cart_column, envs.render())
        assert first + 10 < second < third - 10


def test_the_camera_follows_the_tasks_body():
    with Env(replace(CARTPOLE, follow="cart"), **SMALL) as env:
        env.reset(seed=0)
        for position in [-2, 2]:
            env.world.set_joint_state(position={"slider": position})
            assert cart_column(env.render()) == pytest.approx(100, abs=5)


def test_gymnasiums_wrapper_collects_an_episodes_frames():
    with gymnasium.make("tickd/Cartpole-v0", **{**SMALL, "render_mode": "rgb_array_list"}, fixed_update_hz=10) as env:
        env.reset(seed=0)
        for _ in range(2):
            env.step([1])
        assert (len({frame.tobytes() for frame in env.render()}), env.metadata["render_fps"]) == (3, 10)


def test_human_opens_a_window_on_the_world_and_closes_it(sim, display, wait_until):
    with Env(CARTPOLE, address=sim.address, render_mode="human") as env:
        env.reset()
        wait_until(lambda: env.render() is None and env.world.status().watchers > 0)
        assert env.world.status().run_mode == "paced"
        window = env._renderer._viewer.process
    assert window.poll() is not None


def test_open_viewer_returns_once_it_watches_and_the_client_closes_it(display):
    with tickd.launch(paused=True) as sim:
        world = sim.create_world("cartpole")
        viewer = world.open_viewer("--overlay=contacts")
        assert (world.status().watchers, sim.world().status().watchers, viewer.is_open) == (1, 0, True)
    assert not viewer.is_open
    viewer.wait()


def test_open_viewer_quotes_a_viewer_that_fails(world):
    with pytest.raises(tickd.LaunchError, match="needs a display"):
        world.open_viewer()


@pytest.mark.parametrize("ending", [None, "the adapter was lost"])
def test_waiting_ends_with_the_window_and_says_if_it_failed(world, stand_in, ending):
    watch = "import tickd\nfor state in tickd.connect().world('test').watch():\n    if state.tick:"
    stand_in(f"{watch} sys.exit({ending!r})")
    viewer = world.open_viewer()
    world.step()
    with pytest.raises(tickd.LaunchError, match=ending) if ending else contextlib.nullcontext():
        viewer.wait()
    assert not viewer.is_open


def test_cancelling_a_wait_closes_the_window(sim, stand_in):
    stand_in("import tickd\nfor _ in tickd.connect().world().watch(): pass")

    async def main():
        async with tickd.aio.connect(sim.address) as client:
            viewer = await (await client.world()).open_viewer()
            with pytest.raises(asyncio.TimeoutError):
                await asyncio.wait_for(viewer.wait(), 0.05)
            assert not viewer.is_open

    asyncio.run(main())


def test_a_window_that_closes_leaves_no_pause_behind(sim, stand_in, wait_until):
    stand_in("import tickd; tickd.connect(sys.argv[1]).world('shown').pause(); sys.stdin.read()")
    with Env(CARTPOLE, address=sim.address, name="shown", render_mode="human") as env:
        env.render()
        wait_until(lambda: env.world.status().paused)
        env._renderer._viewer.process.stdin.close()
        wait_until(lambda: not env.world.status().paused)
        assert env.step([0])[1] == 1


def test_a_vector_keeps_to_real_time_while_its_window_is_open(stand_in):
    stand_in("sys.stdin.read()")
    with contextlib.closing(VectorEnv(CARTPOLE, 2, render_mode="human")) as envs:
        envs.reset()
        start = time.monotonic()
        for _ in range(13):
            envs.step(np.zeros((2, 1)))
        assert time.monotonic() - start >= 12 / 60


def test_a_window_that_cannot_open_warns_once_and_the_run_goes_on(stand_in, wait_until):
    stand_in("sys.exit('no display')")
    with Env(CARTPOLE, render_mode="human") as env, pytest.warns(RuntimeWarning, match="no display") as warned:  # noqa: PT031
        env.reset()
        wait_until(lambda: env.render() or len(warned))
        assert env.step([0])[1] == 1
    assert len(warned) == 1


@pytest.mark.parametrize(
    ("code", "message"),
    [("sys.exit('no adapter')", "it exited\nno adapter"), ("print('x' * 99)", "in place of a picture")],
)
def test_a_viewer_that_fails_is_quoted_and_tried_again(stand_in, code, message):
    with Env(CARTPOLE, render_mode="rgb_array") as env:
        stand_in(code)
        with pytest.raises(tickd.LaunchError, match=message):
            env.render()
        stand_in(r"input(); print('P6\n2 1\n255\n\n \0abc', end='')")
        assert env.render().tolist() == [[[10, 32, 0], [97, 98, 99]]]


def test_without_a_viewer_only_drawing_fails(program, tmp_path, monkeypatch):
    (lone_server := tmp_path / "tickd").write_text(f"#!/bin/sh\nexec '{program}' \"$@\"")
    shutil.copymode(Path(program), lone_server)
    monkeypatch.setenv("TICKD_BIN", str(lone_server))
    monkeypatch.setenv("PATH", "")
    missing = f"tickd-viewer is not in {tmp_path} or on PATH.*TICKD_VIEWER_BIN"
    with pytest.raises(tickd.LaunchError, match=missing):
        Env(CARTPOLE, render_mode="human")
    with Env(CARTPOLE, render_mode="rgb_array") as env:
        env.reset()
        with pytest.raises(tickd.LaunchError, match=missing):
            env.render()
    with pytest.raises(tickd.InvalidArgumentError, match=r"^render_mode = 'ansi'"):
        Env(CARTPOLE, render_mode="ansi")
