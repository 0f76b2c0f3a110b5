//! Convex hulls that rest on what they stand on.
//!
//! parry touches things with the first four vertices of one face, which need not hold the lowest point: a can with 24
//! sides sinks centimetres into a plane. This is parry's polyhedron with another choice of those four.

use std::panic::catch_unwind;

use rapier3d::math::{Pose, Vector};
use rapier3d::parry::bounding_volume::{Aabb, BoundingSphere};
use rapier3d::parry::mass_properties::MassProperties;
use rapier3d::parry::query::{PointProjection, PointQuery, Ray, RayCast, RayIntersection};
use rapier3d::parry::shape::{ConvexPolyhedron, FeatureId, PackedFeatureId, PolygonalFeature, PolygonalFeatureMap};
use rapier3d::parry::shape::{Shape, ShapeType, SharedShape, SubShapeId, SupportMap, TypedShape};
use rapier3d::parry::transformation::try_convex_hull;
use tickd_proto::Fault;

/// Half the thickness of a flat hull, as a share of its size.
const FLAT_HALF_THICKNESS: f32 = 1e-5;
/// Vertices within this share of the hull's size of the lowest count as its sole.
const SOLE_DEPTH: f32 = 2e-3;
/// Among those within this share of the sole's depth the same one is picked, so that contacts last from step to step.
const LEVEL_SHARE: f32 = 0.25;
/// Breaks ties. No face of a real part is likely to be square to it.
const FAVOURED: Vector = Vector::new(0.8, 0.5, 0.33);

#[derive(Clone)]
struct Hull {
    polyhedron: ConvexPolyhedron,
    mass: MassProperties,
    sole_depth: f32,
}

/// parry's hull fails or panics on flat and nearly coplanar points, which CAD meshes are full of. So points that it
/// refuses are tried again on ever coarser grids.
pub fn hull(points: &[Vector]) -> Result<SharedShape, Fault> {
    // A decomposition can give a piece with no points, which parry takes no bounds of.
    let size = if points.is_empty() { 0.0 } else { Aabb::from_points(points.iter().copied()).extents().max_element() };
    if !size.is_normal() {
        return Err(Fault::invalid("", "has no size: its points all coincide"));
    }
    let snapped = |cells: f32| {
        let mut grid: Vec<_> = points.iter().map(|point| (*point / size * cells).round().as_ivec3()).collect();
        grid.sort_unstable_by_key(|cell| cell.to_array());
        grid.dedup();
        grid.into_iter().map(|cell| cell.as_vec3() * (size / cells)).collect::<Vec<_>>()
    };
    let attempt = |points: &[Vector]| catch_unwind(|| Hull::new(points, size)).ok().flatten();
    let found = attempt(points).or_else(|| [8192.0, 1024.0, 128.0].into_iter().find_map(|it| attempt(&snapped(it))));
    found.map(SharedShape::new).ok_or_else(|| Fault::invalid("", "has no convex hull: its points may be in a line"))
}

/// The normal of the face that is nearest to facing this way, if the shape is a hull.
pub fn face_towards(shape: &dyn Shape, direction: Vector) -> Option<Vector> {
    let normals = shape.as_shape::<Hull>()?.polyhedron.faces().iter().map(|face| face.normal);
    normals.max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)))
}

impl Hull {
    fn new(points: &[Vector], size: f32) -> Option<Self> {
        let (mut corners, mut faces) = try_convex_hull(points).ok()?;
        let apex = *corners.first()?;
        let spans = faces.iter().map(|face| face.map(|index| (corners[index as usize] - apex) / size));
        if spans.clone().map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum::<f32>() < 1e-6 {
            // A thin prism would be taken for flat too, so a tall one is hulled, and then squashed.
            let areas = spans.map(|[a, b, c]| (b - a).cross(c - a));
            let normal = areas.max_by(|a, b| a.length().total_cmp(&b.length()))?.try_normalize()?;
            let flattened = corners.iter().map(|&it| apex + (it - apex).reject_from_normalized(normal));
            let prism: Vec<_> = flattened.flat_map(|it| [it + normal * size, it - normal * size]).collect();
            (corners, faces) = try_convex_hull(&prism).ok()?;
            for corner in &mut corners {
                *corner -= normal * (*corner - apex).dot(normal) * (1.0 - FLAT_HALF_THICKNESS);
            }
        }
        let polyhedron = ConvexPolyhedron::from_convex_mesh(corners, &faces).filter(|it| !it.faces().is_empty())?;
        let size = polyhedron.local_aabb().extents();
        let middling_size = size.element_sum() - size.max_element() - size.min_element();
        Some(Self { mass: polyhedron.mass_properties(1.0), polyhedron, sole_depth: SOLE_DEPTH * middling_size })
    }

    /// The vertices that would touch a floor in `direction`, or be the next to.
    fn sole(&self, direction: Vector) -> Vec<u32> {
        let (hull, points) = (&self.polyhedron, self.polyhedron.points());
        let level = self.local_support_point(direction).dot(direction) - self.sole_depth;
        let mut sole: Vec<_> = (0..).zip(points).filter(|(_, it)| it.dot(direction) >= level).map(|it| it.0).collect();
        if sole.len() < 3 {
            let span = |first: u32, count: u32| first as usize..(first + count) as usize;
            let vertices = sole.iter().map(|&index| &hull.vertices()[index as usize]);
            let around = vertices
                .flat_map(|it| &hull.faces_adj_to_vertex()[span(it.first_adj_face_or_edge, it.num_adj_faces_or_edge)]);
            if let Some(face) =
                best(around.map(|&face| &hull.faces()[face as usize]), |face| face.normal.dot(direction))
            {
                sole.extend(&hull.vertices_adj_to_face()[span(face.first_vertex_or_edge, face.num_vertices_or_edges)]);
            }
        }
        sole
    }
}

fn best<T>(items: impl Iterator<Item = T>, score: impl Fn(&T) -> f32) -> Option<T> {
    items.map(|item| (score(&item), item)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}

impl PolygonalFeatureMap for Hull {
    /// The lowest vertex of the sole, the furthest from it, and the furthest to each side of those two.
    fn local_support_feature(&self, direction: Vector, feature: &mut PolygonalFeature) {
        let (sole, point) = (self.sole(direction), |index: u32| self.polyhedron.points()[index as usize]);
        let pick =
            |score: &dyn Fn(Vector) -> f32| best(sole.iter().copied(), |&index| score(point(index))).unwrap_or(0);
        let level = point(pick(&|it| it.dot(direction))).dot(direction) - LEVEL_SHARE * self.sole_depth;
        let lowest = pick(&|it| if it.dot(direction) >= level { it.dot(FAVOURED) } else { f32::MIN });
        let bias = FAVOURED * 1e-3;
        let furthest = pick(&|it| it.distance(point(lowest)) + it.dot(bias));
        let diagonal = point(furthest) - point(lowest);
        let beside = |side: Vector| {
            let found = pick(&|it| it.dot(side + bias * diagonal.length()));
            ((point(found) - point(lowest)).dot(side) > 1e-4 * diagonal.length_squared()).then_some(found)
        };
        let right = diagonal.cross(direction);
        let corners = [Some(lowest), beside(right), Some(furthest), beside(-right)];

        feature.num_vertices = 0;
        for (slot, index) in corners.into_iter().flatten().enumerate() {
            feature.vertices[slot] = point(index);
            (feature.vids[slot], feature.eids[slot]) = (PackedFeatureId::vertex(index), PackedFeatureId::edge(index));
            feature.num_vertices += 1;
        }
        feature.fid = PackedFeatureId::face(0);
    }

    fn is_convex_polyhedron(&self) -> bool {
        true
    }
}

impl SupportMap for Hull {
    fn local_support_point(&self, direction: Vector) -> Vector {
        self.polyhedron.local_support_point(direction)
    }
}

impl RayCast for Hull {
    fn cast_local_ray_and_get_normal(&self, ray: &Ray, max: f32, solid: bool) -> Option<RayIntersection> {
        self.polyhedron.cast_local_ray_and_get_normal(ray, max, solid)
    }
}

impl PointQuery for Hull {
    fn project_local_point(&self, point: Vector, solid: bool) -> PointProjection {
        self.polyhedron.project_local_point(point, solid)
    }

    fn project_local_point_and_get_feature(&self, point: Vector) -> (PointProjection, FeatureId) {
        self.polyhedron.project_local_point_and_get_feature(point)
    }
}

impl Shape for Hull {
    fn clone_dyn(&self) -> Box<dyn Shape> {
        Box::new(self.clone())
    }

    fn scale_dyn(&self, scale: Vector, subdivisions: u32) -> Option<Box<dyn Shape>> {
        self.polyhedron.scale_dyn(scale, subdivisions)
    }

    fn compute_local_aabb(&self) -> Aabb {
        self.polyhedron.compute_local_aabb()
    }

    fn compute_local_bounding_sphere(&self) -> BoundingSphere {
        self.polyhedron.compute_local_bounding_sphere()
    }

    fn compute_aabb(&self, pose: &Pose) -> Aabb {
        self.polyhedron.compute_aabb(pose)
    }

    fn mass_properties(&self, density: f32) -> MassProperties {
        let mut mass = self.mass;
        mass.set_mass(self.mass.mass() * density, true);
        mass
    }

    fn is_convex(&self) -> bool {
        true
    }

    fn shape_type(&self) -> ShapeType {
        ShapeType::Custom
    }

    fn as_typed_shape(&self) -> TypedShape<'_> {
        TypedShape::ConvexPolyhedron(&self.polyhedron)
    }

    fn ccd_thickness(&self) -> f32 {
        self.polyhedron.ccd_thickness()
    }

    fn ccd_angular_thickness(&self) -> f32 {
        self.polyhedron.ccd_angular_thickness()
    }

    fn as_support_map(&self) -> Option<&dyn SupportMap> {
        Some(self)
    }

    fn as_polygonal_feature_map(&self) -> Option<(&dyn PolygonalFeatureMap, f32)> {
        Some((self, 0.0))
    }

    fn feature_normal_at_point(&self, part: SubShapeId, feature: FeatureId, point: Vector) -> Option<Vector> {
        self.polyhedron.feature_normal_at_point(part, feature, point)
    }
}
