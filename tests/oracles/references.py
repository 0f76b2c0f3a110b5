"""A robot file as MuJoCo or Pinocchio sees it. Joints go by name, and a floating base is held still."""

import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.typing import NDArray

from tickd import BodyDescription

Array = NDArray[np.float64]
Values = Mapping[str, float]


class Reference(Protocol):
    """Another library's model of a file.

    Attributes:
        name: The library's.
        masses: Of each link whose mass the file gives, and 0 for a bare frame.
        ranges: Of each hinge and slide.
        mechanisms: The joints of each tree, by one of its links.
    """

    name: str
    masses: dict[str, float]
    ranges: dict[str, tuple[float, float]]
    mechanisms: dict[str, list[str]]

    def move_to(self, positions: Values) -> None:
        """Sets the positions that the other calls are about."""

    def poses(self) -> dict[str, tuple[Array, Array]]:
        """Gives the position and rotation matrix of every link and frame."""

    def jacobian(self, link: str, joints: Sequence[str]) -> Array:
        """Gives the velocity of a link's origin, then its angular velocity, in the world frame."""

    def mass_matrix(self, joints: Sequence[str]) -> Array:
        """Includes armature."""

    def efforts(self, velocities: Values, accelerations: Values, joints: Sequence[str]) -> Array:
        """Against inertia, armature and gravity."""


class Mujoco:
    """An MJCF file."""

    name = "MuJoCo"

    def __init__(self, path: Path) -> None:
        self.mujoco = pytest.importorskip("mujoco")
        # Left to itself, it writes a log file into the working folder.
        self.mujoco.set_mju_user_warning(lambda text: print(f"MuJoCo: {text}", file=sys.stderr))
        self.model = model = self.mujoco.MjModel.from_xml_path(str(path))
        self.data = self.mujoco.MjData(model)
        self._links = {model.body(index).name or f"body{index}": index for index in range(1, model.nbody)}
        self._sites = {model.site(index).name: index for index in range(model.nsite) if model.site(index).name}
        scalar = (int(self.mujoco.mjtJoint.mjJNT_HINGE), int(self.mujoco.mjtJoint.mjJNT_SLIDE))
        joints = (model.joint(index) for index in range(model.njnt) if model.jnt_type[index] in scalar)
        self._joints = {joint.name or f"joint{joint.id}": joint for joint in joints}
        self.masses = {name: model.body_mass[index] for name, index in self._links.items()}
        self.ranges = {name: tuple(it.range) if it.limited else (-2.0, 2.0) for name, it in self._joints.items()}
        self.mechanisms: dict[str, list[str]] = {}
        for name, joint in self._joints.items():
            root = list(self._links)[model.body_rootid[joint.bodyid[0]] - 1]
            self.mechanisms.setdefault(root, []).append(name)

    def run(self, seconds: float, controls: Values | None = None) -> None:
        for name, control in (controls or {}).items():
            self.data.actuator(name).ctrl = control
        self.mujoco.mj_step(self.model, self.data, round(seconds / self.model.opt.timestep))
        self.mujoco.mj_forward(self.model, self.data)

    def cast_down(self, origin: Array) -> tuple[str, float]:
        """Gives the name of the geom below a point, and how far down it is."""
        geom = np.zeros(1, np.int32)
        distance = self.mujoco.mj_ray(self.model, self.data, origin, np.array([0, 0, -1.0]), None, 1, -1, geom)
        return self.model.geom(geom[0]).name, distance

    def positions(self) -> dict[str, float]:
        return {name: self.data.qpos[joint.qposadr[0]] for name, joint in self._joints.items()}

    def move_to(self, positions: Values) -> None:
        for name, position in positions.items():
            self.data.qpos[self._joints[name].qposadr] = position
        self.mujoco.mj_forward(self.model, self.data)

    def poses(self) -> dict[str, tuple[Array, Array]]:
        data = self.data
        sites = {name: (data.site_xpos[it], data.site_xmat[it].reshape(3, 3)) for name, it in self._sites.items()}
        return sites | {name: (data.xpos[it], data.xmat[it].reshape(3, 3)) for name, it in self._links.items()}

    def jacobian(self, link: str, joints: Sequence[str]) -> Array:
        matrix = np.zeros((6, self.model.nv))
        if link in self._links:
            self.mujoco.mj_jacBody(self.model, self.data, matrix[:3], matrix[3:], self._links[link])
        else:
            self.mujoco.mj_jacSite(self.model, self.data, matrix[:3], matrix[3:], self._sites[link])
        return matrix[:, self._columns(joints)]

    def mass_matrix(self, joints: Sequence[str]) -> Array:
        matrix = np.zeros((self.model.nv, self.model.nv))
        for row, unit in zip(matrix, np.eye(self.model.nv), strict=True):
            self.mujoco.mj_mulM(self.model, self.data, row, unit)
        return matrix[np.ix_(self._columns(joints), self._columns(joints))]

    def efforts(self, velocities: Values, accelerations: Values, joints: Sequence[str]) -> Array:
        self.data.qvel[self._columns(list(velocities))] = list(velocities.values())
        self.mujoco.mj_forward(self.model, self.data)
        bias = (self.data.qfrc_bias - self.data.qfrc_gravcomp)[self._columns(joints)]
        return self.mass_matrix(joints) @ [accelerations[name] for name in joints] + bias

    def _columns(self, joints: Sequence[str]) -> list[int]:
        return [self._joints[name].dofadr[0] for name in joints]


class Pinocchio:
    """A URDF file, which takes from tickd's description only where its root stands and the masses that it lacks."""

    name = "Pinocchio"

    def __init__(self, path: Path, bodies: Mapping[str, BodyDescription]) -> None:
        self.pin = pytest.importorskip("pinocchio")
        # Pinocchio refuses what xacro left unexpanded.
        robot = ElementTree.fromstring(re.sub(r"\$\(optenv \w+ ([^)]*)\)", r"\1", path.read_text()))
        self.masses = {}
        for link in robot.findall("link"):
            name = link.attrib["name"]
            if (mass := link.find("inertial/mass")) is not None:
                self.masses[name] = float(mass.attrib["value"])
            elif link.find("*/geometry") is None:
                self.masses[name] = 0.0
            else:
                link.append(_inertial(bodies[name]))
        self.model = model = self.pin.buildModelFromXML(ElementTree.tostring(robot, encoding="unicode"))
        self.data = model.createData()
        self._links = {frame.name: it for it, frame in enumerate(model.frames) if frame.type == self.pin.FrameType.BODY}
        self._joints: dict[str, Any] = dict(zip(list(model.names)[1:], list(model.joints)[1:], strict=True))
        self._q = self.pin.neutral(model)
        root = next(iter(self._links))
        self._base = np.array(bodies[root].position) if root in bodies else np.zeros(3)
        self.ranges = {name: self._range(joint) for name, joint in self._joints.items()}
        self.mechanisms = {list(self._links)[-1]: list(self._joints)}

    def _range(self, joint: Any) -> tuple[float, float]:
        lower, upper = self.model.lowerPositionLimit[joint.idx_q], self.model.upperPositionLimit[joint.idx_q]
        return (lower, upper) if joint.nq == 1 and lower < upper else (-2.0, 2.0)

    def move_to(self, positions: Values) -> None:
        self._q = self.pin.integrate(self.model, self.pin.neutral(self.model), self._vector(positions))
        self.pin.framesForwardKinematics(self.model, self.data, self._q)

    def poses(self) -> dict[str, tuple[Array, Array]]:
        placed = self.data.oMf
        return {name: (placed[it].translation + self._base, placed[it].rotation) for name, it in self._links.items()}

    def jacobian(self, link: str, joints: Sequence[str]) -> Array:
        aligned = self.pin.LOCAL_WORLD_ALIGNED
        matrix = self.pin.computeFrameJacobian(self.model, self.data, self._q, self._links[link], aligned)
        return matrix.reshape(6, -1)[:, self._columns(joints)]

    def mass_matrix(self, joints: Sequence[str]) -> Array:
        return self.pin.crba(self.model, self.data, self._q)[np.ix_(self._columns(joints), self._columns(joints))]

    def efforts(self, velocities: Values, accelerations: Values, joints: Sequence[str]) -> Array:
        motion = self._vector(velocities), self._vector(accelerations)
        return self.pin.rnea(self.model, self.data, self._q, *motion)[self._columns(joints)]

    def _vector(self, values: Values) -> Array:
        vector = np.zeros(self.model.nv)
        vector[self._columns(list(values))] = list(values.values())
        return vector

    def _columns(self, joints: Sequence[str]) -> list[int]:
        return [self._joints[name].idx_v for name in joints]


def _inertial(body: BodyDescription) -> ElementTree.Element:
    inertial = ElementTree.Element("inertial")
    ElementTree.SubElement(inertial, "origin", xyz=" ".join(map(str, body.center_of_mass)))
    ElementTree.SubElement(inertial, "mass", value=str(body.mass))
    entries = {f"i{'xyz'[i]}{'xyz'[j]}": str(body.inertia[i][j]) for i in range(3) for j in range(i, 3)}
    ElementTree.SubElement(inertial, "inertia", entries)
    return inertial
