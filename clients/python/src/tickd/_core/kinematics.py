"""A world's kinematics and dynamics."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

from numpy.typing import ArrayLike

from tickd._core import arguments, geometry
from tickd._core.errors import invalid
from tickd._core.handle import Handle
from tickd._core.joint_space import IkSolution, JointMatrix, JointVector, Pose, read_matrix
from tickd._core.readings import DictAt, read_moment
from tickd.commands import Rotation
from tickd.v1 import query_pb2

JointValues: TypeAlias = Mapping[str, float] | ArrayLike
"""Numbers by joint name, or an array with one for each of the call's `joints`."""


class Kinematics(Handle):
    """The calls of `World` that work in joint coordinates. None of them changes a run, and a body may be massless.

    A joint that `positions` leaves out is where it is now, or where the joint that it mimics puts it. A floating base
    is held still, and joints that are constraints are left out.
    """

    def forward_kinematics(
        self,
        bodies: str | Iterable[str] | None = None,
        *,
        positions: JointValues | None = None,
        joints: Iterable[str] | None = None,
    ) -> DictAt[Pose]:
        """Gives the poses of links, by name.

        Args:
            bodies: By default, every link of the mechanisms of the joints in `positions`.
            positions: In rad or m.
            joints: Whose numbers `positions` holds, if it is an array.
        """
        request = query_pb2.ForwardKinematicsRequest(
            world=self._name,
            bodies=arguments.selection("bodies", bodies),
            positions=_by_joint("positions", positions, arguments.selection("joints", joints)),
        )
        reply = self._call(self._stub.ForwardKinematics, request)
        poses = ((it.body, Pose(geometry.array(it.position), geometry.array(it.rotation))) for it in reply.poses)
        return DictAt("body", poses, read_moment(reply.at))

    def inverse_kinematics(
        self,
        body: str,
        position: ArrayLike | None = None,
        rotation: Rotation | None = None,
        *,
        joints: Iterable[str] | None = None,
        start: JointValues | None = None,
        tolerance: float | None = None,
    ) -> IkSolution:
        """Searches for joint positions that put a link at a pose. Check the result's `reached`.

        Args:
            body: The link.
            position: Where its origin should be, in m. By default, anywhere.
            rotation: How it should be turned. By default, anyhow.
            joints: Those that may move. By default, all between the base and the link.
            start: Where the search starts. By default, where the joints are.
            tolerance: In m and rad. By default, 1e-4.
        """
        free = arguments.selection("joints", joints)
        request = query_pb2.InverseKinematicsRequest(
            world=self._name,
            body=arguments.text("body", body),
            position=arguments.optional_vector("position", position),
            rotation=arguments.optional_rotation("rotation", rotation),
            joints=free,
            positions=_by_joint("start", start, free),
            tolerance=arguments.optional_number("tolerance", tolerance),
        )
        reply = self._call(self._stub.InverseKinematics, request)
        found = JointVector(reply.joints, reply.positions, reply.at)
        return IkSolution(found, reply.reached, reply.position_error, reply.rotation_error)

    def jacobian(
        self,
        body: str,
        *,
        local_point: ArrayLike | None = None,
        joints: Iterable[str] | None = None,
        positions: JointValues | None = None,
    ) -> JointMatrix:
        """Gives the 6 x N matrix from joint velocities to a point's velocity and angular velocity, in the world frame.

        Args:
            body: The link.
            local_point: In the link's frame, in m. By default, its origin.
            joints: The columns. By default, every movable joint of the link's mechanism.
            positions: In rad or m.
        """
        chosen = arguments.selection("joints", joints)
        request = query_pb2.GetJacobianRequest(
            world=self._name,
            body=arguments.text("body", body),
            local_point=arguments.optional_vector("local_point", local_point),
            joints=chosen,
            positions=_by_joint("positions", positions, chosen),
        )
        reply = self._call(self._stub.GetJacobian, request)
        return read_matrix(reply.joints, reply.jacobian, reply.at)

    def mass_matrix(
        self, body: str | None = None, *, joints: Iterable[str] | None = None, positions: JointValues | None = None
    ) -> JointMatrix:
        """Gives a mechanism's N x N inertia in joint coordinates, armature included.

        Args:
            body: Any of its links. By default, the mechanism of the joints named, or the world's only one.
            joints: The rows and columns. By default, all of its movable joints.
            positions: In rad or m.
        """
        chosen = arguments.selection("joints", joints)
        request = query_pb2.GetMassMatrixRequest(
            world=self._name,
            body=arguments.optional_text("body", body),
            joints=chosen,
            positions=_by_joint("positions", positions, chosen),
        )
        reply = self._call(self._stub.GetMassMatrix, request)
        return read_matrix(reply.joints, reply.mass_matrix, reply.at)

    def inverse_dynamics(
        self,
        body: str | None = None,
        *,
        joints: Iterable[str] | None = None,
        positions: JointValues | None = None,
        velocities: JointValues | None = None,
        accelerations: JointValues | None = None,
    ) -> JointVector:
        """Gives the efforts that a motion needs against inertia, armature and gravity, in N m or N.

        Damping, friction, springs and contacts are left out.

        Args:
            body: Any link of the mechanism. By default, that of the joints named, or the world's only one.
            joints: Those to report on. By default, all of its movable joints.
            positions: In rad or m.
            velocities: Per second. By default, those of the joints now.
            accelerations: Per second squared. By default, 0.
        """
        chosen = arguments.selection("joints", joints)
        request = query_pb2.InverseDynamicsRequest(
            world=self._name,
            positions=_by_joint("positions", positions, chosen),
            velocities=_by_joint("velocities", velocities, chosen),
            accelerations=_by_joint("accelerations", accelerations, chosen),
            body=arguments.optional_text("body", body),
            joints=chosen,
        )
        reply = self._call(self._stub.InverseDynamics, request)
        return JointVector(reply.joints, reply.efforts, reply.at)


def _by_joint(field: str, values: object, joints: Sequence[str]) -> dict[str, float]:
    if values is None or isinstance(values, Mapping):
        return arguments.by_name(field, values)
    if not joints:
        raise invalid(field, values, "must be a dict by joint name, unless `joints` names its numbers")
    numbers = arguments.numbers(field, values, len(joints), f"must be {len(joints)} numbers, one for each of joints")
    return dict(zip(joints, numbers, strict=True))
