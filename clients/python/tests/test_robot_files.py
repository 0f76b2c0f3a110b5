import pytest

import tickd
from tickd import commands

INERTIAL = '<inertial><mass value="1"/><inertia ixx=".1" iyy=".1" izz=".1" ixy="0" ixz="0" iyz="0"/></inertial>'
URDF = f"""<robot name="post">
  <link name="base">{INERTIAL}
    <collision><geometry><mesh filename="package://parts/Wedge.OBJ"/></geometry></collision>
  </link>
  <link name="flag">{INERTIAL}</link>
  <joint name="swivel" type="continuous"><parent link="base"/><child link="flag"/><axis xyz="0 0 1"/></joint>
</robot>
"""
WEDGE = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.fixture
def packages(tmp_path):
    (tmp_path / "dépôt 1/parts").mkdir(parents=True)
    (tmp_path / "dépôt 1/parts/wedge.obj").write_text(WEDGE)
    return tmp_path / "dépôt 1"


@pytest.fixture
def urdf(tmp_path):
    (tmp_path / "post.urdf").write_text(URDF)
    return tmp_path / "post.urdf"


@pytest.mark.parametrize("method", ["load", "create_world"])
def test_a_urdf_loads_with_its_mesh(sim, urdf, packages, method):
    world = getattr(sim, method)(urdf, fixed_base=True, package_path=packages)
    base = world.describe().bodies["base"]
    mesh = world.asset(base.shape["mesh"]["asset"])
    assert (base.kind, world.state().joints.names, mesh.triangles.shape) == ("fixed", ("swivel",), (4, 3))
    assert set(map(tuple, mesh.positions.tolist())) == {(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)}


def test_text_the_environment_and_any_encoding_give_the_same_world(sim, urdf, packages, monkeypatch):
    expected = sim.create_world(urdf, package_path=[packages]).step(20).hash
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(packages))
    assert sim.create_world(URDF).step(20).hash == expected
    for encoding in ["utf-8-sig", "utf-16"]:
        urdf.write_text(URDF, encoding, newline="\r\n")
        assert sim.create_world(urdf).step(20).hash == expected


def test_a_missing_collider_lists_the_paths_tried_unless_it_is_allowed(sim, urdf):
    with pytest.raises(tickd.Error, match=r"post\.urdf:3:") as refusal:
        sim.load(urdf)
    assert str(urdf.parent / "parts/Wedge.OBJ") in str(refusal.value)
    with pytest.warns(tickd.ServerWarning, match=r"Wedge\.OBJ"):
        world = sim.load(urdf, fixed_base=True, allow_missing_meshes=True)
    assert any("Wedge.OBJ" in warning for warning in world.describe().warnings)
    with pytest.warns(tickd.ServerWarning, match=r"Wedge\.OBJ"):
        world.spawn_model(urdf, name="second", position=[3, 0, 0], allow_missing_meshes=True)


def test_models_are_spawned_and_removed(world, urdf, packages):
    keys = {"fixed_base": True, "package_path": packages}
    world.spawn_model(urdf, name="a", position=[0, 4, 1], rotation=[0, 0, 1, 0], joint_positions={"swivel": 1}, **keys)
    world.spawn(name="b", file=urdf, position=[0, 8, 1], **keys)
    world.spawn_scene(urdf, **keys)
    state = world.step(10)
    assert (state.joints.names, state.joints.positions) == (
        ("a/swivel", "b/swivel", "swivel"),
        pytest.approx([1, 0, 0]),
    )
    assert state.bodies["a/base"].position == pytest.approx([0, 4, 1])
    model = world.describe().models["a"]
    assert (model.bodies, model.joints, model.self_collision) == (("a/base", "a/flag"), ("a/swivel",), False)
    world.remove_model("a")
    assert world.state().joints.names == ("b/swivel", "swivel")


def test_a_scene_names_a_robot_that_names_a_mesh(sim, urdf, packages, monkeypatch):
    cell = packages / "cell.yaml"
    cell.write_text("models: [{name: post, file: post.urdf}]")
    urdf.rename(packages / "post.urdf")
    world = sim.create_world(cell)
    monkeypatch.chdir(packages)
    state = world.step(commands=[commands.spawn_model("post.urdf", name="other", position=[5, 0, 0])])
    assert state.joints.names == ("post/swivel", "other/swivel")


def test_an_mjcf_file_brings_what_it_includes(sim, packages):
    (packages / "scene.xml").write_text('<mujoco><include file="parts/block.xml"/></mujoco>')
    (packages / "parts/block.xml").write_text(
        '<mujoco><asset><mesh name="wedge" file="parts/wedge.obj"/></asset>'
        '<worldbody><body name="block"><freejoint/><geom type="mesh" mesh="wedge"/></body></worldbody></mujoco>'
    )
    assert sim.create_world(packages / "scene.xml").describe().bodies["block"].mass == pytest.approx(1000 / 6, rel=1e-4)
