"""A world's sensors, contacts, rays and distances."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from tickd._core import arguments, columns, geometry, readings
from tickd._core.errors import InvalidArgumentError
from tickd._core.handle import Handle
from tickd._core.readings import Contact, DictAt, Gap, ListAt, RayHit, RayHits, Reading, read_moment
from tickd.commands import Rotation
from tickd.v1 import query_pb2


class Queries(Handle):
    """The calls of `World` that look into it. None of them changes a run, and each result's `at` names the state."""

    def read_sensors(self, names: str | Iterable[str] | None = None, *, tick: int | None = None) -> DictAt[Reading]:
        """Reads the named sensors, or all, at one moment: a `ContactReading`, `ImuReading` or `RangeImage` by name."""
        request = query_pb2.ReadSensorsRequest(
            world=self._name, sensors=arguments.selection("names", names), tick=arguments.optional_count("tick", tick)
        )
        reply = self._call(self._stub.ReadSensors, request)
        by_name = ((reading.name, readings.read_reading(reading)) for reading in reply.readings)
        return DictAt("sensor", by_name, read_moment(reply.at))

    def read_sensor(self, name: str, *, tick: int | None = None) -> Reading:
        """Reads one sensor."""
        return self.read_sensors([arguments.text("name", name)], tick=tick)[name]

    def contacts(self, body: str | None = None, *, tick: int | None = None) -> ListAt[Contact]:
        """Gives the contacts of the last physics step, with their forces: all, or those of `body`, as seen from it."""
        request = query_pb2.GetContactsRequest(
            world=self._name, body=arguments.optional_text("body", body), tick=arguments.optional_count("tick", tick)
        )
        reply = self._call(self._stub.GetContacts, request)
        return ListAt(map(readings.read_contact, reply.contacts), read_moment(reply.at))

    def cast_rays(
        self,
        origins: ArrayLike,
        directions: ArrayLike,
        *,
        max_distance: float | None = None,
        ignore: str | Iterable[str] = (),
    ) -> RayHits:
        """Finds what each ray hits first. Rays pass through triggers.

        Args:
            origins: Shape (..., 3), in m. It is broadcast against `directions`, so either may be a single vector.
            directions: Shape (..., 3), of any length but 0.
            max_distance: In m. By default, 1000.
            ignore: Bodies that the rays pass through.
        """
        starts, rays = arguments.vectors("origins", origins), arguments.vectors("directions", directions)
        try:
            shape = np.broadcast_shapes(starts.shape, rays.shape)
        except ValueError:
            raise InvalidArgumentError(f"origins: the shape {starts.shape} does not fit {rays.shape}") from None
        rays = np.broadcast_to(rays, shape)
        request = query_pb2.CastRaysRequest(
            world=self._name,
            origins=columns.of_vectors(starts if starts.size == 3 else np.broadcast_to(starts, shape)),
            directions=columns.of_vectors(rays),
            max_distance=arguments.optional_number("max_distance", max_distance),
            ignore=arguments.names("ignore", ignore),
        )
        return readings.read_hits(self._call(self._stub.CastRays, request), starts, rays)

    def cast_ray(
        self,
        origin: ArrayLike,
        direction: ArrayLike,
        *,
        max_distance: float | None = None,
        ignore: str | Iterable[str] = (),
    ) -> RayHit | None:
        """As `cast_rays`, for one ray. It gives None if nothing was hit."""
        start, ray = arguments.vector("origin", origin), arguments.vector("direction", direction)
        hits = self.cast_rays(geometry.vector(start), [geometry.vector(ray)], max_distance=max_distance, ignore=ignore)
        body = hits.names.get(int(hits.body_ids[0]))
        return RayHit(body, float(hits.distances[0]), hits.points[0], hits.normals[0], hits.at) if body else None

    def overlap(
        self, shape: geometry.Shape, position: ArrayLike | None = None, rotation: Rotation | None = None
    ) -> ListAt[str]:
        """Names the bodies that overlap a shape, such as {"sphere": 0.1}, in order of id. Triggers do not count."""
        request = query_pb2.OverlapRequest(
            world=self._name,
            shape=geometry.write_shape("shape", shape),
            position=arguments.optional_vector("position", position),
            rotation=arguments.optional_rotation("rotation", rotation),
        )
        reply = self._call(self._stub.Overlap, request)
        return ListAt(reply.bodies, read_moment(reply.at))

    def distance(self, body: str, other: str) -> Gap:
        """Measures the gap between two bodies. One with no collider counts as the point at its origin."""
        request = query_pb2.GetDistanceRequest(
            world=self._name, body=arguments.text("body", body), other=arguments.text("other", other)
        )
        gap = self._call(self._stub.GetDistance, request)
        return Gap(gap.distance, geometry.array(gap.point), geometry.array(gap.other_point), read_moment(gap.at))
