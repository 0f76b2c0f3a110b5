//! A visual as Foxglove's primitives.

use foxglove::messages::{Color, CubePrimitive, CylinderPrimitive, Point3, Pose, Quaternion, SceneEntity};
use foxglove::messages::{SpherePrimitive, TriangleListPrimitive, Vector3};
use tickd_engine::Assets;
use tickd_proto::MeshData;
use tickd_proto::v1::{self, Heightfield, MeshShape, Round, Visual, asset, shape::Kind};
use xxhash_rust::xxh3::xxh3_64;

/// An endless plane is drawn as a slab of this size, in m.
const SLAB: [f64; 3] = [100.0, 100.0, 0.01];
const FIXED_COLOR: [u8; 4] = [165, 172, 182, 255];
const COLORS: [[u8; 4]; 4] = [[235, 122, 84, 255], [72, 150, 220, 255], [244, 196, 84, 255], [78, 180, 150, 255]];

type Triangles = (Vec<[f64; 3]>, Vec<u32>);

pub fn vector([x, y, z]: [f64; 3]) -> Option<Vector3> {
    Some(Vector3 { x, y, z })
}

pub fn rotation([x, y, z, w]: [f64; 4]) -> Option<Quaternion> {
    Some(Quaternion { x, y, z, w })
}

pub fn has_triangles(visual: &Visual) -> bool {
    matches!(visual.shape.as_ref().and_then(|it| it.kind.as_ref()), Some(Kind::Mesh(_) | Kind::Heightfield(_)))
}

pub fn color(visual: &Visual, body: &str, is_fixed: bool) -> Option<Color> {
    let default = if is_fixed { FIXED_COLOR } else { COLORS[xxh3_64(body.as_bytes()) as usize % COLORS.len()] };
    let [r, g, b, a] = visual.color.map_or(default, v1::Color::to_rgba).map(|channel| f64::from(channel) / 255.0);
    Some(Color { r, g, b, a })
}

/// Triangles take bytes from `room`. Those that do not fit are drawn as the box around them.
pub fn draw(visual: &Visual, color: Option<Color>, assets: &Assets, room: &mut usize, entity: &mut SceneEntity) {
    let cube = |center, size| CubePrimitive { pose: pose(visual, center), size: vector(size), color };
    let sphere =
        |z, radius: f64| SpherePrimitive { pose: pose(visual, [0.0, 0.0, z]), size: vector([2.0 * radius; 3]), color };
    let cylinder = |&Round { radius, length }: &Round, top_scale| {
        let size = vector([2.0 * radius, 2.0 * radius, length]);
        CylinderPrimitive { pose: pose(visual, [0.0; 3]), size, bottom_scale: 1.0, top_scale, color }
    };
    let (points, indices) = match visual.shape.as_ref().and_then(|it| it.kind.as_ref()) {
        None => return,
        Some(Kind::Box(size)) => return entity.cubes.push(cube([0.0; 3], size.to_array())),
        Some(Kind::Plane(_)) => return entity.cubes.push(cube([0.0, 0.0, -SLAB[2] / 2.0], SLAB)),
        Some(Kind::Sphere(radius)) => return entity.spheres.push(sphere(0.0, *radius)),
        Some(Kind::Cylinder(round)) => return entity.cylinders.push(cylinder(round, 1.0)),
        Some(Kind::Cone(round)) => return entity.cylinders.push(cylinder(round, 0.0)),
        Some(Kind::Capsule(round)) => {
            entity.spheres.extend([-0.5, 0.5].map(|end| sphere(end * round.length, round.radius)));
            return entity.cylinders.push(cylinder(round, 1.0));
        }
        Some(Kind::Hull(hull)) => (hull.points.iter().map(|it| it.to_array()).collect(), hull.triangles.clone()),
        Some(Kind::Mesh(shape)) => mesh(shape, assets).unwrap_or_default(),
        Some(Kind::Heightfield(field)) => terrain(field),
    };
    if let Some(left) = room.checked_sub(size_of_val(&points[..]) + size_of_val(&indices[..])) {
        *room = left;
        let points = points.into_iter().map(|[x, y, z]| Point3 { x, y, z }).collect();
        let pose = pose(visual, [0.0; 3]);
        entity.triangles.push(TriangleListPrimitive { pose, points, indices, color, colors: Vec::new() });
    } else {
        let corner = |pick: fn(f64, f64) -> f64| -> [f64; 3] {
            std::array::from_fn(|axis| points.iter().map(|point| point[axis]).reduce(pick).unwrap_or_default())
        };
        let (low, high, axes) = (corner(f64::min), corner(f64::max), [0, 1, 2]);
        entity.cubes.push(cube(axes.map(|it| (low[it] + high[it]) / 2.0), axes.map(|it| high[it] - low[it])));
    }
}

/// Of a point in the visual's frame.
fn pose(visual: &Visual, offset: [f64; 3]) -> Option<Pose> {
    let turn @ [x, y, z, w] = visual.rotation.unwrap_or(v1::Quaternion::IDENTITY).to_array();
    let cross = |[a, b, c]: [f64; 3]| [y * c - z * b, z * a - x * c, x * b - y * a];
    let (origin, once, twice) = (visual.position.unwrap_or_default().to_array(), cross(offset), cross(cross(offset)));
    let position = [0, 1, 2].map(|axis| origin[axis] + offset[axis] + 2.0 * (w * once[axis] + twice[axis]));
    Some(Pose { position: vector(position), orientation: rotation(turn) })
}

fn mesh(shape: &MeshShape, assets: &Assets) -> Option<Triangles> {
    let Some(asset::Kind::Mesh(mesh)) = &assets.find(&shape.asset).ok()?.kind else { return None };
    let MeshData { positions, mut triangles, .. } = MeshData::unpack(mesh).ok()?;
    let scale = shape.scale.map_or([1.0; 3], v1::Vec3::to_array);
    if scale.iter().product::<f64>() < 0.0 {
        triangles.iter_mut().for_each(|corners| corners.reverse());
    }
    let scaled = |point: &[f32; 3]| [0, 1, 2].map(|axis| f64::from(point[axis]) * scale[axis]);
    Some((positions.iter().map(scaled).collect(), triangles.concat()))
}

fn terrain(&Heightfield { columns, rows, ref heights, size_x, size_y }: &Heightfield) -> Triangles {
    let along = |index: u32, count: u32, size: f64| (f64::from(index) / f64::from(count - 1) - 0.5) * size;
    let point = |(index, &height): (u32, &f32)| {
        [along(index % columns, columns, size_x), along(index / columns, rows, size_y), f64::from(height)]
    };
    let cells = (0..columns * (rows - 1)).filter(|near| near % columns != columns - 1);
    let corners = cells.flat_map(|near| [0, 1, columns, 1, columns + 1, columns].map(|step| near + step));
    ((0..).zip(heights).map(point).collect(), corners.collect())
}

#[cfg(test)]
mod tests {
    use std::f64::consts::FRAC_1_SQRT_2;

    use super::*;

    fn drawn(visual: &Visual, mut room: usize) -> SceneEntity {
        let mut entity = SceneEntity::default();
        draw(visual, None, &Assets::default(), &mut room, &mut entity);
        entity
    }

    #[test]
    fn a_capsule_on_its_side_has_its_caps_at_its_ends() {
        let visual = Visual {
            shape: Some(Kind::Capsule(Round { radius: 0.1, length: 2.0 }).into()),
            position: Some([5.0, 0.0, 0.0].into()),
            rotation: Some([0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2].into()),
            ..Default::default()
        };
        let caps = drawn(&visual, 0).spheres;
        let centers: Vec<_> = caps.iter().filter_map(|it| it.pose?.position).collect();
        assert_eq!(centers.len(), 2);
        for (center, x) in centers.iter().zip([4.0, 6.0]) {
            assert!((center.x - x).abs() + center.y.abs() + center.z.abs() < 1e-12, "{center:?}");
        }
    }

    #[test]
    fn a_terrain_is_triangles_while_there_is_room_and_then_a_box() {
        let field = Heightfield { columns: 3, rows: 2, heights: vec![0., 0., 0., 0., 0., 1.], size_x: 4., size_y: 2. };
        let visual = Visual { shape: Some(Kind::Heightfield(field).into()), ..Default::default() };
        let list = drawn(&visual, 1000).triangles.remove(0);
        assert_eq!(list.indices, [0, 1, 3, 1, 4, 3, 1, 2, 4, 2, 5, 4]);
        assert_eq!(list.points[5], Point3 { x: 2.0, y: 1.0, z: 1.0 });
        let cube = drawn(&visual, 10).cubes.remove(0);
        assert_eq!((cube.size, cube.pose.unwrap().position), (vector([4.0, 2.0, 1.0]), vector([0.0, 0.0, 0.5])));
    }
}
