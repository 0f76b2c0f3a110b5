import csv
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from mcap.writer import Writer

import tickd
from tickd.v1.recorded_pb2 import RecordingHeader


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.mcap"


def test_the_arrays_hold_the_bits_of_each_state(arm, path):
    with arm.record(path):
        states = [arm.state(), *(arm.step() for _ in range(20))]
    run = tickd.read_recording(path)
    assert (run.epoch, run.epochs, run.complete, run.ticks.tolist()) == (0, (0,), True, list(range(21)))
    assert [*zip(run.times, run.hashes, strict=True)] == [(state.time, state.hash) for state in states]
    assert (run.bodies.names, run.joints.names) == (("upper", "lower", "tip"), ("shoulder", "elbow"))
    for kind, one, fields in [
        ("bodies", "lower", ["position", "rotation", "velocity", "angular_velocity"]),
        ("joints", "elbow", ["position", "velocity", "effort"]),
    ]:
        recorded, live = getattr(run, kind), [getattr(state, kind) for state in states]
        for field in fields:
            plural = field.replace("ity", "itie") + "s"
            assert np.array_equal(getattr(recorded, plural), [getattr(things, plural) for things in live])
            assert np.array_equal(getattr(recorded[one], field), [getattr(things[one], field) for things in live])


def test_things_are_chosen_by_pattern_and_are_nan_while_they_do_not_exist(world, path):
    with world.record(path):
        world.step(2)
        world.spawn(name="ball[2]", shape={"sphere": 0.1}, position=[0, 5, 5])
        world.step(2)
        world.remove("ball")
        last = world.step(2)
    run = tickd.read_recording(path, bodies=["ball[2]", "b*l", "cr?te", "ball"])
    assert (run.bodies.names, run.joints.positions.shape) == (("ball[2]", "ball", "crate"), (7, 0))
    exists = np.isfinite(run.bodies.positions).all(axis=2).T.astype(int).tolist()
    assert exists == [[0, 0, 0, 1, 1, 1, 1], [1, 1, 1, 1, 1, 0, 0], [1] * 7]
    assert np.array_equal(run.bodies["ball[2]"].position[-1], last.bodies["ball[2]"].position)
    with pytest.raises(tickd.NotFoundError, match=r"^bodies = 'crat': matches nothing .*did you mean 'crate'"):
        tickd.read_recording(path, bodies="crat")


def test_the_epoch_is_the_last_that_ran_unless_one_is_chosen(sim, cartpole, path):
    with cartpole.record(path):
        cartpole.step(5)
        sim.load("arm", name="cartpole", run_mode="headless_fast").step(3)
        cartpole.reset()
    default, first, last = (tickd.read_recording(path, epoch=epoch) for epoch in [None, 0, 2])
    assert [(run.epoch, run.ticks[-1]) for run in [default, first, last]] == [(1, 3), (0, 5), (2, 0)]
    assert (default.epochs, first.joints.names) == ((0, 1, 2), ("slider", "hinge"))
    assert last.joints.names == cartpole.state().joints.names
    with pytest.raises(tickd.NotFoundError, match="holds epochs 0 to 2"):
        tickd.read_recording(path, epoch=3)


def test_the_first_format_still_opens_and_agrees_with_the_csv_export(program):
    sample = Path(__file__).parents[3] / "tests/stored/recording-v1.mcap"
    run = tickd.read_recording(sample, epoch=1)
    assert (run.epochs, run.ticks[[0, -1]].tolist(), run.hashes[-1]) == ((0, 1, 2), [10, 30], "cb4ef6959dedc5e5")
    text = subprocess.check_output([program, "replay", sample, "--csv", "-", "--epoch", "1"], text=True)
    rows = list(csv.DictReader(text.splitlines()))
    assert run.joints["shoulder"].position.tolist() == [float(row["joint:shoulder:position"]) for row in rows]
    for name, body in run.bodies.items():
        heights = np.array([row[f"body:{name}:z"] or "nan" for row in rows], np.float32)
        assert np.array_equal(body.position[:, 2], heights, equal_nan=True)


def test_a_cut_file_is_read_up_to_the_cut_and_a_flipped_bit_changes_no_number(cartpole, path):
    recording, chunk_ends = cartpole.start_recording(), []
    for _ in range(4):
        cartpole.step(5)
        recording.save(path)
        chunk_ends.append(path.stat().st_size)
    cartpole.stop_recording().save(path)
    whole, run = path.read_bytes(), tickd.read_recording(path)
    places, lengths, refusals = sorted([*chunk_ends, *range(8, len(whole), len(whole) // 100)]), [], 0
    for place in places:
        path.write_bytes(whole[:place])
        try:
            cut = tickd.read_recording(path)
            assert (cut.complete, cut.hashes) == (False, run.hashes[: len(cut.hashes)])
            lengths.append(len(cut.hashes))
        except tickd.DataLossError:
            lengths.append(0)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        try:
            assert np.array_equal(tickd.read_recording(path).joints.positions, run.joints.positions)
        except tickd.DataLossError:
            refusals += 1
    assert lengths == sorted(lengths)
    assert {6, 11, 16, 21} <= set(lengths)
    assert refusals > 0


@pytest.mark.parametrize(
    ("topic", "error", "message"),
    [
        ("/tickd/header", tickd.FailedPreconditionError, r"format version 2, from tickd 9\.0"),
        ("/camera", tickd.InvalidArgumentError, "not a recording of tickd's"),
    ],
)
def test_another_format_is_refused_by_name(path, topic, error, message):
    with path.open("wb") as file:
        writer = Writer(file)
        writer.start()
        header = RecordingHeader(format_version=2, version="9.0").SerializeToString()
        writer.add_message(writer.register_channel(topic, "protobuf", 0), 0, header, 0)
        writer.finish()
    with pytest.raises(error, match=message):
        tickd.read_recording(path)


def test_what_cannot_be_read_says_why(path, monkeypatch):
    with pytest.raises(tickd.FileError, match=r"cannot read .*run\.mcap: No such file"):
        tickd.read_recording(path)
    path.write_text("bodies: []")
    with pytest.raises(tickd.InvalidArgumentError, match="not an MCAP file"):
        tickd.read_recording(path)
    path.write_text("")
    with pytest.raises(tickd.DataLossError, match="ends before its first state"):
        tickd.read_recording(path)
    monkeypatch.setitem(sys.modules, "mcap.records", None)
    with pytest.raises(ImportError, match=r"tickd\[mcap\]"):
        tickd.read_recording(path)
