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
    assert (status.name, status.world, status.ticks) == ("trial", "cartpole", 15)
    assert (status.active, status.failure) == (False, None)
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


def test_a_replay_is_read_and_forked_and_refuses_changes(cartpole, path):
    with cartpole.record(path):
        middle, last = cartpole.step(10), cartpole.step(10)
        cartpole.reset()
        cartpole.step(2)
    with tickd.replay(path, epoch=0) as player:
        played = player.world()
        assert played.status().replay == tickd.ReplayStatus(recorded_epoch=0, exact=True)
        assert played.hash(tick=10) == middle.hash
        assert played.fork(tick=10).step(10).hash == last.hash
        with pytest.raises(tickd.FailedPreconditionError):
            played.remove("pole")
    with pytest.raises(tickd.LaunchError, match=r"gone\.mcap"):
        tickd.replay(path.with_name("gone.mcap"))


def test_the_mcap_package_decodes_every_message_from_the_files_own_schemas(sim, path, tmp_path):
    mesh = tmp_path / "wedge.obj"
    mesh.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    world = sim.create_world("cartpole")
    with world.record(path):
        world.spawn(name="wedge", shape={"mesh": str(mesh)}, position=[0, 3, 1])
        states = [world.step() for _ in range(10)]

    decoded, schemas = defaultdict(list), {}
    with path.open("rb") as file:
        reader = make_reader(file, validate_crcs=True, decoder_factories=[DecoderFactory()])
        for schema, channel, _, message in reader.iter_decoded_messages():
            decoded[channel.topic].append(message)
            schemas[channel.topic] = schema.name
        assert sum(map(len, decoded.values())) == reader.get_summary().statistics.message_count
    assert schemas == {
        "/tickd/header": "tickd.v1.RecordingHeader",
        "/tickd/assets": "tickd.v1.Asset",
        "/tickd/checkpoints": "tickd.v1.RecordedCheckpoint",
        "/tickd/journal": "tickd.v1.RecordedChange",
        "/tickd/states": "tickd.v1.State",
        "/tf": "foxglove.FrameTransforms",
        "/scene/shapes": "foxglove.SceneUpdate",
        "/scene/meshes": "foxglove.SceneUpdate",
    }
    assert decoded["/tickd/header"][0].engine == sim.engine
    ticks = [change for change in decoded["/tickd/journal"] if change.revision == 0]
    assert [(change.tick, change.hash) for change in ticks] == [(state.tick, state.hash) for state in states]
    frames = {it.child_frame_id: it.translation for message in decoded["/tf"] for it in message.transforms}
    assert [frames["wedge"].x, frames["wedge"].y, frames["wedge"].z] == states[-1].bodies["wedge"].position.tolist()
    drawn = {it.frame_id for topic in ["/scene/shapes", "/scene/meshes"] for m in decoded[topic] for it in m.entities}
    assert {"cart", "pole", "wedge"} <= drawn <= frames.keys()
