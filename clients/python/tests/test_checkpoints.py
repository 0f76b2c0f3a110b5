import copy
import gc
import resource
import signal
from pathlib import Path

import pytest

import tickd


def names(sim):
    return [checkpoint.name for checkpoint in sim.checkpoints()]


def test_restore_and_fork_go_on_as_the_unbroken_run(world):
    world.apply_force("ball", [5, 0, 0], duration=2)
    before = world.step(30)
    saved, twin = world.checkpoint(), world.fork()
    assert (saved.at.tick, saved.hash, saved.body_count, saved.exact) == (30, before.hash, 3, True)
    unbroken = world.step(100).hash

    status = world.restore(saved)
    assert (status.epoch, status.tick) == (1, 30)
    assert world.step(100).hash == twin.step(100).hash == unbroken != before.hash


def test_a_file_or_a_checkpoint_goes_on_in_a_server_that_never_saw_the_scene(world, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    world.step(30)
    saved = world.checkpoint()
    saved.save("a.tickd")
    saved.save("no_suffix")
    unbroken = world.step(100).hash
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.tickd", "no_suffix"]

    with tickd.launch(paused=True) as other:
        for source in ["a.tickd", tmp_path / "no_suffix", saved]:
            for made in [other.create_world(source), other.load(source, run_mode="headless_fast")]:
                assert made.step(100).hash == unbroken
        for source in ["a.tickd", "no_suffix", saved]:
            made.restore(source)
            assert made.step(100).hash == unbroken
        assert names(other) == []


def test_a_world_from_a_checkpoint_takes_a_policy_and_refuses_a_scenes_keywords(sim, world):
    saved = world.checkpoint()
    loaded = sim.load(saved).status()
    assert (loaded.world, loaded.driver, loaded.run_mode, loaded.paused) == ("default", "client", "paced", False)
    assert loaded.history.budget_bytes == 256 << 20
    assert sim.create_world(saved, name="copy", paused=True).status().paused
    assert world.restore(saved, real_time_factor=2).real_time_factor == 2
    for make in [sim.load, sim.create_world]:
        for keyword, value in {"physics_hz": 30, "fixed_base": True, "controllers": ["a"]}.items():
            with pytest.raises(tickd.InvalidArgumentError, match=f"^{keyword}: applies only to a scene"):
                make(saved, **{keyword: value})
    with pytest.raises(tickd.InvalidArgumentError, match="is a checkpoint"):
        sim.create_batch("a.tickd", 2)
    with pytest.raises(tickd.InvalidArgumentError, match="is a recording"):
        sim.load("run.mcap")


def test_a_block_deletes_only_a_world_that_it_made(sim, world):
    with world.fork(name="twin") as twin, sim.world("test") as found, sim.load("cartpole"):
        assert sim.world("twin").hash() == twin.hash() == found.hash()
    assert [status.world for status in sim.worlds()] == ["default", "test"]


def test_unnamed_checkpoints_do_not_pile_up(sim, world):
    with tickd.connect(sim.address) as observer:
        for _ in range(200):
            saved = world.checkpoint()
        assert len(names(observer)) <= 2
        saved = copy.deepcopy(saved)
        assert names(sim) == [saved.name]

        saved.close()
        assert names(observer) == []
        with pytest.raises(tickd.ClosedError):
            world.restore(saved)

        cycle = [world.checkpoint()]
        cycle.append(cycle)
        del cycle
        gc.collect()
        assert len(names(observer)) == 1, "the collector makes no call"
        world.status()
        assert names(observer) == []


def test_a_named_checkpoint_outlives_its_client_and_an_unnamed_one_does_not(sim, world):
    with tickd.connect(sim.address) as visitor:
        with visitor.world("test").checkpoint("start") as start:
            unnamed = visitor.world("test").checkpoint()
        assert sorted(names(sim)) == sorted([unnamed.name, "start"])
    assert names(sim) == ["start"]

    world.step(5)
    world.restore("start")
    assert world.hash() == sim.checkpoint("start").hash == start.hash
    with pytest.raises(tickd.NotFoundError, match="did you mean 'start'"):
        sim.checkpoint("strat")
    sim.checkpoint("start").delete()
    with pytest.raises(tickd.NotFoundError, match="start"):
        world.restore("start")


def test_a_file_is_uploaded_once_to_be_restored_often(sim, world, tmp_path):
    world.checkpoint().save(tmp_path / "a.tickd")
    with sim.checkpoint(tmp_path / "a.tickd") as saved:
        (tmp_path / "a.tickd").unlink()
        world.step(5)
        assert world.restore(saved).tick == 0
    assert names(sim) == []


def test_a_bad_file_is_named_and_changes_nothing(sim, world, tmp_path):
    path = tmp_path / "a.tickd"
    world.checkpoint().save(path)
    whole, before = path.read_bytes(), world.step(5)
    middle = len(whole) // 2
    for damaged in [whole[:middle], whole[:middle] + bytes([whole[middle] ^ 1]) + whole[middle + 1 :]]:
        path.write_bytes(damaged)
        with pytest.raises(tickd.DataLossError, match=r"a\.tickd: "):
            world.restore(path)
    with pytest.raises(tickd.FileError, match=r"cannot read .*gone\.tickd: No such file"):
        world.restore(tmp_path / "gone.tickd")
    with pytest.raises(tickd.InvalidArgumentError, match=r"^checkpoint = 3"):
        world.restore(3)
    assert (world.state(), names(sim)) == (before, [])


def test_a_failed_save_keeps_the_earlier_file(world, tmp_path):
    saved, path = world.checkpoint(), tmp_path / "a.tickd"
    path.write_text("earlier")
    # A limit on file size fails a write as a full disk does.
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, limits[1]))
    try:
        with pytest.raises(tickd.FileError, match=r"cannot write .*a\.tickd: File too large"):
            saved.save(path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    for place, reason in [(tmp_path, "not a plain file"), (tmp_path / "no/a.tickd", "No such file")]:
        with pytest.raises(tickd.FileError, match=reason):
            saved.save(place)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "earlier")


def test_saving_through_a_link_keeps_the_link_and_the_permissions(world, tmp_path):
    link = tmp_path / "latest.tickd"
    link.symlink_to("real.tickd")
    link.touch(0o600)
    world.checkpoint().save(link)
    assert (link.readlink(), link.stat().st_mode & 0o777) == (Path("real.tickd"), 0o600)
    assert world.restore(tmp_path / "real.tickd").epoch == 1
