import pytest

import tickd

ONE_BALL = "bodies:\n  - {name: only, shape: {sphere: 0.1}}\n"


def test_worlds_are_made_listed_found_and_deleted(sim):
    named, unnamed = sim.create_world("demo", name="a"), sim.create_world()
    assert [status.world for status in sim.worlds()] == sorted(["a", "default", unnamed.name])
    assert len(unnamed.step().bodies) == 0
    assert sim.world("a").hash() == named.hash() != unnamed.hash()
    with pytest.raises(tickd.AlreadyExistsError):
        sim.create_world(name="a")

    named.delete()
    for call in [lambda: sim.world("a"), named.step, named.describe, named.watch]:
        with pytest.raises(tickd.NotFoundError, match='"a"'):
            call()


def test_a_new_world_is_client_driven_and_fast(world):
    status = world.status()
    assert (status.driver, status.run_mode, status.paused, status.tick) == ("client", "headless_fast", False, 0)
    assert (status.failure, status.pause_at_tick, status.body_count) == (None, None, 3)


def test_load_replaces_the_default_world_client_driven_paced_and_not_paused(sim):
    assert sim.world("default").status().paused
    world = sim.load({"bodies": [{"name": "only", "shape": {"sphere": 1}}]})
    status = world.status()
    assert (status.world, status.epoch) == ("default", 1)
    assert (status.driver, status.run_mode, status.paused) == ("client", "paced", False)
    assert list(world.step().bodies) == ["only"]


@pytest.mark.parametrize("method", ["load", "create_world"])
def test_keywords_set_timing_and_run_policy(sim, method):
    timing = {"physics_hz": 240, "fixed_update_hz": 30, "render_hz": 0, "max_catch_up_steps": 3, "max_frame_delta": 0.5}
    policy = {"driver": "server", "run_mode": "headless_fast", "real_time_factor": 2, "paused": True, "threads": 1}
    status = getattr(sim, method)("demo", name="w", step_policy="fixed", solver="fast", **timing, **policy).status()
    assert status.timing == tickd.Timing(step_policy="fixed", solver="fast", **timing)
    assert {key: getattr(status, key) for key in policy} == policy
    assert (status.world, status.decimation, status.physics_dt, status.fixed_dt) == ("w", 8, 1 / 240, 1 / 30)


def test_every_field_of_the_schema_is_a_typed_keyword():
    fields = [*tickd.v1.scene_pb2.Timing.DESCRIPTOR.fields, *tickd.v1.status_pb2.RunPolicy.DESCRIPTOR.fields]
    assert {field.name for field in fields} == tickd.WorldOptions.__optional_keys__


def test_a_file_wins_over_a_built_in_scene_but_a_folder_does_not(sim, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "demo").mkdir()
    assert "ball" in sim.create_world("demo").state().bodies
    (tmp_path / "demo").rmdir()
    (tmp_path / "demo").write_text(ONE_BALL)
    assert list(sim.create_world("demo").state().bodies) == ["only"]


def test_a_file_may_have_any_encoding_and_name(sim, tmp_path):
    path = tmp_path / "scène 1.yaml"
    path.write_text(ONE_BALL, encoding="utf-16")
    assert list(sim.create_world(path).state().bodies) == ["only"]


def test_a_missing_scene_is_named(sim, tmp_path):
    with pytest.raises(tickd.SceneFileError, match=r"cannot read .*nowhere\.yaml: No such file"):
        sim.load(tmp_path / "nowhere.yaml")
    with pytest.raises(tickd.NotFoundError, match="dmeo"):
        sim.load("dmeo")


def test_a_fault_in_a_file_gives_its_place_and_leaves_the_world(sim, tmp_path):
    path = tmp_path / "typo.yaml"
    path.write_text("bodies:\n  - name: a\n    shape: {sphere: 1}\n    postion: [0, 0, 1]\n")
    before = sim.world().state()
    with pytest.raises(tickd.InvalidArgumentError, match=r"typo\.yaml:4:\d+: .*postion"):
        sim.load(path)
    assert sim.world().state() == before


def test_the_description_speaks_in_the_scene_files_keys(sim):
    shapes = ["plane", {"box": [1, 2, 3]}, {"sphere": 0.5}]
    shapes += [{kind: {"radius": 0.25, "length": 2}} for kind in ["capsule", "cylinder"]]
    bodies = [
        {"name": f"b{index}", "shape": shape, "position": [index * 5, 0, 0]} for index, shape in enumerate(shapes)
    ]
    bodies[1] |= {"kind": "kinematic", "mass": 3, "friction": 0.5, "restitution": 0.25, "color": "#102030"}
    scene = {"gravity": [0, 1, 0], "sleeping": False, "background": [1, 2, 3, 4], "bodies": bodies}
    description = sim.create_world(scene).describe()

    assert (description.gravity, description.sleeping, description.background) == ((0, 1, 0), False, (1, 2, 3, 4))
    assert (description.timing.physics_hz, description.warnings) == (120, ())
    assert [body.shape for body in description.bodies.values()] == shapes
    box = description.bodies["b1"]
    assert (box.id, box.kind, box.position, box.rotation) == (2, "kinematic", (5, 0, 0), (0, 0, 0, 1))
    assert (box.mass, box.friction, box.restitution, box.color) == (3, 0.5, 0.25, (16, 32, 48, 255))
    with pytest.raises(tickd.NotFoundError, match="'b9'"):
        description.bodies["b9"]


def test_the_list_of_worlds_is_watched(sim):
    with sim.watch_worlds() as lists:
        assert next(lists) == tickd.WorldList(("default",), ())
        with sim.create_world(name="brief"):
            assert next(lists).worlds == ("brief", "default")
        assert next(lists).worlds == ("default",)
        sim.create_batch("cartpole", 2, name="many")
        assert [(batch.name, batch.count) for batch in next(lists).batches] == [("many", 2)]
    assert list(lists) == []
