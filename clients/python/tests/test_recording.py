import subprocess
from collections import defaultdict

import pytest
from mcap.reader import make_reader
from mcap_protobuf.decoder import DecoderFactory

import tickd


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.mcap"


def test_a_block_is_recorded_fetched_and_verifies(sim, cartpole, path, program):
    cartpole.step(3)
    with cartpole.record(path):
        cartpole.apply_impulse("pole", [0.1, 0, 0])
        last = cartpole.step(20)
        assert cartpole.status().recording.active
        assert not path.exists()
    assert (list(path.parent.iterdir()), sim.recordings(), cartpole.status().recording) == ([path], [], None)
    assert tickd.read_recording(path).hashes[-1] == last.hash
    subprocess.run([program, "replay", path, "--verify"], check=True)


def test_a_block_that_raises_or_deletes_its_world_is_still_kept(cartpole, path):
    def crash():
        cartpole.step(7)
        cartpole.delete()
        raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError), cartpole.record(path):
        crash()
    assert tickd.read_recording(path).ticks[-1] == 7


def test_a_recording_is_started_fetched_and_stopped_by_name(sim, cartpole, path):
    recording = cartpole.start_recording("trial")
    cartpole.step(10)
    recording.save(path)
    assert tickd.read_recording(path).ticks[-1] == 10
    cartpole.step(5)

    with tickd.connect(sim.address) as other:
        status = other.world("cartpole").stop_recording().status()
    assert (status.name, status.world, status.active, status.ticks, status.failure) == ("trial", "cartpole", False, 15, None)
    sim.recording("trial").save(path)
    assert (sim.recordings(), path.stat().st_size) == ([status], status.bytes)
    recording.delete()
    for call in [recording.status, lambda: recording.save(path), lambda: sim.recording("trial")]:
        with pytest.raises(tickd.NotFoundError, match="trial"):
            call()
    assert path.stat().st_size == status.bytes


def test_a_place_that_cannot_be_written_loses_nothing(sim, cartpole, tmp_path):
    folder = tmp_path / "runs"
    with pytest.raises(tickd.FileError, match=r"cannot write .*run\.mcap: No such file"):
        cartpole.record(folder / "run.mcap")
    assert sim.recordings() == []

    folder.mkdir()
    recorder = cartpole.record(folder / "run.mcap")
    cartpole.step(4)
    folder.rmdir()
    with pytest.raises(tickd.FileError, match="the server still holds the recording"):
        recorder.close()
    folder.mkdir()
    recorder.close()
    assert (tickd.read_recording(recorder.path).ticks[-1], sim.recordings()) == (4, [])
