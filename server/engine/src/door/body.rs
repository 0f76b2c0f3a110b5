use tickd_proto::Fault;
use tickd_proto::limits::SHAPES_PER_BODY;
use tickd_proto::v1::{
    Body, BodyKind, Collider, Color, Inertia, MeshCollision, Quaternion, Shape, Vec3, Visual, shape,
};

use super::Draft;
use super::shape::{admit_shape, check_image};
use super::values::{choice, color, each, name, number, optional, place, required, vector, velocities};
use crate::limits::{COEFFICIENT, COORDINATE_M, FRICTION, GRAVITY_SCALE, INERTIA_KG_M2, MASS_KG};
use crate::mass::{Mass, principal_axes, tensor};
use crate::math::{self, DPose3, DVec3};

const DEFAULT_MASS_KG: f64 = 1.0;
/// A pair takes the smaller coefficient, so against a default floor a body's own friction is the one that counts.
const DEFAULT_FRICTION: f64 = 1.0;
const TRIGGER_COLOR: Color = Color { red: 80, green: 200, blue: 255, alpha: Some(70) };

impl Draft<'_> {
    pub fn admit_body(&mut self, mut body: Body, warnings: &mut Vec<Fault>) -> Result<Body, Fault> {
        name("name", &body.name)?;
        place(&mut body.position, &mut body.rotation)?;
        number("friction", *body.friction.get_or_insert(DEFAULT_FRICTION), FRICTION)?;
        number("restitution", *body.restitution.get_or_insert(0.0), 0.0..=1.0)?;
        number("linear_damping", body.linear_damping, COEFFICIENT)?;
        number("angular_damping", body.angular_damping, COEFFICIENT)?;
        body.color = body.color.map(|value| color("color", value)).transpose()?;
        check_image("texture", &body.texture, &self.layout)?;
        body.groups.get_or_insert(1);
        body.collides_with.get_or_insert(u32::MAX);
        if !body.model.is_empty() {
            self.layout.models.find("model", &body.model)?;
        }

        self.admit_shapes(&mut body, warnings)?;
        let kind = admit_kind(&body)?;
        body.set_kind(kind);
        let usual_scale = if kind == BodyKind::Dynamic { 1.0 } else { 0.0 };
        number("gravity_scale", *body.gravity_scale.get_or_insert(usual_scale), GRAVITY_SCALE)?;
        for (field, damping) in [("linear_damping", body.linear_damping), ("angular_damping", body.angular_damping)] {
            if kind != BodyKind::Dynamic && damping != 0.0 {
                warnings.push(Fault::invalid(field, "is ignored on a body that is not dynamic"));
            }
        }
        body.velocity.get_or_insert_default();
        body.angular_velocity.get_or_insert_default();
        self.admit_motion(kind, &mut body.velocity, &mut body.angular_velocity, warnings)?;
        self.admit_mass(&mut body)?;
        Ok(body)
    }

    pub fn admit_motion(
        &self,
        kind: BodyKind,
        linear: &mut Option<Vec3>,
        angular: &mut Option<Vec3>,
        warnings: &mut Vec<Fault>,
    ) -> Result<(), Fault> {
        velocities(*linear, *angular, self.physics_dt, warnings)?;
        let in_plane = [DVec3::new(1.0, 0.0, 1.0), DVec3::Y];
        for ((field, value), in_plane) in
            [("velocity", linear), ("angular_velocity", angular)].into_iter().zip(in_plane)
        {
            let given = math::vector(*value);
            if kind == BodyKind::Fixed && given != DVec3::ZERO {
                return Err(
                    Fault::invalid(field, "must be zero for a fixed body").with_remedy("make the body kinematic")
                );
            }
            if self.planar && given * in_plane != given {
                warnings.push(Fault::invalid(field, "leaves the plane of a planar scene, and that part is ignored"));
                *value = math::vector_message(given * in_plane);
            }
        }
        Ok(())
    }

    fn admit_shapes(&mut self, body: &mut Body, warnings: &mut Vec<Fault>) -> Result<(), Fault> {
        // One that has passed the door has its `shape` among its colliders.
        let colliders = body.colliders.len() + usize::from(body.shape.is_some());
        SHAPES_PER_BODY.check(colliders.max(body.visuals.len()))?;
        let first = body.shape.take().map(|shape| Collider { shape: Some(shape), ..Default::default() });
        let first = first.map(|collider| self.admit_collider(collider, body)).transpose()?;
        let given = std::mem::take(&mut body.colliders);
        let rest = each("colliders", given, warnings, |collider, _| self.admit_collider(collider, body))?;
        body.colliders = first.into_iter().chain(rest).collect();

        let mut visuals = std::mem::take(&mut body.visuals);
        if visuals.is_empty() && !body.invisible {
            visuals.extend(body.colliders.iter().map(|collider| Visual {
                shape: collider.shape.clone(),
                position: collider.position,
                rotation: collider.rotation,
                color: (collider.trigger && body.color.is_none()).then_some(TRIGGER_COLOR),
                ..Default::default()
            }));
        }
        body.visuals = each("visuals", visuals, warnings, |visual, _| self.admit_visual(visual, body))?;
        Ok(())
    }

    fn admit_collider(&mut self, mut collider: Collider, body: &Body) -> Result<Collider, Fault> {
        let shape = admit_shape(collider.shape, &self.layout)?;
        let (solid, _) = self.solids.get(&shape, &self.layout).map_err(|fault| fault.within("shape"))?;
        if let Some(shape::Kind::Mesh(_)) = shape.kind {
            let bounds = solid.compute_local_aabb();
            let reach = bounds.mins.abs().max(bounds.maxs.abs()).max_element();
            if !COORDINATE_M.contains(&reach.into()) {
                return Err(Fault::invalid("shape.mesh", format!("reaches beyond {:e} m", COORDINATE_M.end())));
            }
        }
        collider.shape = Some(shape);
        place(&mut collider.position, &mut collider.rotation)?;
        number("friction", *collider.friction.get_or_insert(body.friction()), FRICTION)?;
        number("creep", collider.creep, 0.0..=1.0)?;
        number("restitution", *collider.restitution.get_or_insert(body.restitution()), 0.0..=1.0)?;
        collider.trigger |= body.trigger;
        collider.groups = collider.groups.or(body.groups);
        collider.collides_with = collider.collides_with.or(body.collides_with);
        Ok(collider)
    }

    fn admit_visual(&self, mut visual: Visual, body: &Body) -> Result<Visual, Fault> {
        visual.shape = Some(admit_shape(visual.shape, &self.layout)?);
        place(&mut visual.position, &mut visual.rotation)?;
        visual.color = visual.color.map(|value| color("color", value)).transpose()?.or(body.color);
        check_image("texture", &visual.texture, &self.layout)?;
        if visual.texture.is_empty() {
            visual.texture.clone_from(&body.texture);
        }
        if let Some(outline) = &mut visual.outline {
            outline.color = Some(color("outline.color", required("outline.color", outline.color)?)?);
            number("outline.width", outline.width, 0.0..=1000.0)?;
        }
        Ok(visual)
    }

    fn admit_mass(&mut self, body: &mut Body) -> Result<(), Fault> {
        if body.mass != Some(0.0) {
            optional("mass", body.mass, MASS_KG)?;
        }
        optional("density", body.density, COEFFICIENT)?;
        vector("center_of_mass", body.center_of_mass, COORDINATE_M)?;
        body.inertia.map_or(Ok(()), check_inertia).map_err(|fault| fault.within("inertia"))?;
        if body.mass.is_some() && body.center_of_mass.is_some() && body.inertia.is_some() {
            return Ok(());
        }

        let filled = if body.mass == Some(0.0) { Mass::NONE } else { self.filled(body) };
        let has_substance = body.kind() == BodyKind::Dynamic && (!body.colliders.is_empty() || body.inertia.is_some());
        let from_density = body.density.map(|density| density * filled.kg);
        let kg = body.mass.or(from_density).unwrap_or(if has_substance { DEFAULT_MASS_KG } else { 0.0 });
        if kg > *MASS_KG.end() {
            return Err(Fault::invalid("density", format!("gives a mass of over {:e} kg", MASS_KG.end())));
        }
        let derived = if filled.kg > 0.0 { filled.scaled(kg / filled.kg) } else { Mass::point(kg, DVec3::ZERO) };
        body.mass = Some(kg);
        body.center_of_mass = body.center_of_mass.or(math::vector_message(derived.center));
        body.inertia.get_or_insert(derived.inertia_message());
        Ok(())
    }

    /// The body's solid colliders, or else its visuals, filled at 1 kg/m^3.
    fn filled(&mut self, body: &Body) -> Mass {
        let mut fill = |shape: &Option<Shape>, position: Option<Vec3>, rotation: Option<Quaternion>| {
            let mut shape = shape.clone()?;
            if let Some(shape::Kind::Mesh(mesh)) = &mut shape.kind
                && mesh.collision() == MeshCollision::Triangles
            {
                mesh.set_collision(MeshCollision::Hull);
            }
            let (solid, shape_from_solid) = self.solids.get(&shape, &self.layout).ok()?;
            Some(Mass::of_shape(&*solid).moved(math::pose(position, rotation) * DPose3::from(shape_from_solid)))
        };
        let solid = body.colliders.iter().filter(|collider| !collider.trigger);
        let mass: Mass = solid.filter_map(|it| fill(&it.shape, it.position, it.rotation)).sum();
        if mass.kg > 0.0 {
            return mass;
        }
        body.visuals.iter().filter_map(|it| fill(&it.shape, it.position, it.rotation)).sum()
    }
}

fn admit_kind(body: &Body) -> Result<BodyKind, Fault> {
    let shapes = || body.colliders.iter().filter_map(|collider| collider.shape.as_ref()?.kind.as_ref());
    let has_plane = shapes().any(|shape| matches!(shape, shape::Kind::Plane(_)));
    let has_terrain = shapes().any(|shape| matches!(shape, shape::Kind::Heightfield(_)));
    match choice("kind", body.kind)? {
        BodyKind::Unspecified if has_plane || has_terrain => Ok(BodyKind::Fixed),
        BodyKind::Unspecified => Ok(BodyKind::Dynamic),
        BodyKind::Dynamic | BodyKind::Kinematic if has_plane => {
            Err(Fault::invalid("kind", "must be fixed for a plane").with_remedy("use a box for a moving floor"))
        }
        BodyKind::Dynamic if has_terrain => Err(Fault::invalid("kind", "must be fixed or kinematic for a heightfield")),
        kind => Ok(kind),
    }
}

pub fn check_inertia(inertia: Inertia) -> Result<(), Fault> {
    let Inertia { xx, yy, zz, xy, xz, yz } = inertia;
    for (field, value) in [("xx", xx), ("yy", yy), ("zz", zz)] {
        number(field, value, INERTIA_KG_M2)?;
    }
    for (field, value) in [("xy", xy), ("xz", xz), ("yz", yz)] {
        number(field, value, -INERTIA_KG_M2.end()..=*INERTIA_KG_M2.end())?;
    }
    let (moments, _) = principal_axes(tensor(inertia));
    if moments.min_element() < -1e-6 * moments.max_element() {
        return Err(Fault::invalid("", "has a negative principal moment").with_number(moments.min_element()));
    }
    Ok(())
}
