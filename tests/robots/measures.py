"""Energy and height, worked out from a description and a state, with none of the engine's own sums."""

import numpy as np


def matrix(rotation):
    x, y, z, w = np.float64(rotation)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * cross + 2 * cross @ cross


def tilt(body):
    """The angle between a body's Z and the world's."""
    return np.arccos(np.clip(matrix(body.rotation)[2, 2], -1, 1))


def heading(body):
    forward = matrix(body.rotation)[:, 0]
    return np.arctan2(forward[1], forward[0])


class Gauge:
    """Measures the dynamic bodies of one world."""

    def __init__(self, world):
        self.description = world.describe()
        self.links = [body for body in self.description.bodies.values() if body.kind == "dynamic"]
        self.weight = sum(link.mass for link in self.links) * np.linalg.norm(self.description.gravity)
        self.solids = [
            (link.name, np.array(it.position), matrix(it.rotation), extent(world, it.shape))
            for link in self.links
            for it in link.colliders
        ]

    def energy(self, state):
        total = 0
        for link in self.links:
            body = state.bodies[link.name]
            world_from_link = matrix(body.rotation)
            center, spin = (
                body.position + world_from_link @ link.center_of_mass,
                body.angular_velocity @ world_from_link,
            )
            total += link.mass * (np.float64(body.velocity) @ body.velocity / 2 - center @ self.description.gravity)
            total += spin @ link.inertia @ spin / 2
        for name, now in state.joints.items():
            joint = self.description.joints[name]
            total += (
                joint.armature * now.velocity**2 + joint.stiffness * (now.position - joint.rest_position) ** 2
            ) / 2
        return total

    def lowest(self, state):
        """The height of the lowest point of any collider, and its link."""
        heights = []
        for name, offset, link_from_solid, reach in self.solids:
            body = state.bodies[name]
            up = matrix(body.rotation)[2]
            heights.append((body.position[2] + up @ offset - reach(-up @ link_from_solid), name))
        return min(heights)


def extent(world, shape):
    """Gives the function from a unit vector to how far the shape reaches along it."""
    match shape:
        case {"box": size}:
            return lambda along: np.abs(along) @ size / 2
        case {"sphere": radius}:
            return lambda along: radius
        case {"capsule": {"radius": radius, "length": length}}:
            return lambda along: radius + abs(along[2]) * length / 2
        case {"cylinder": {"radius": radius, "length": length}}:
            return lambda along: radius * np.hypot(*along[:2]) + abs(along[2]) * length / 2
        case {"hull": {"points": points}}:
            points = np.array(points)
        case {"mesh": {"asset": asset, "scale": scale}}:
            points = world.asset(asset).positions * scale
        case _:
            raise NotImplementedError(shape)
    return lambda along: (points @ along).max()
