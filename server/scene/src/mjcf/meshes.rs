//! `<mesh>` assets, and the meshes that stand in for shapes that a scene lacks.

use std::cell::OnceCell;
use std::f64::consts::PI;
use std::rc::Rc;

use glam::{DMat3, DQuat, DVec2, DVec3, Vec3};
use glamx::DPose3;
use tickd_proto::v1::{Asset, MeshShape, Shape, shape};
use tickd_proto::{Fault, MeshData, printable};

use super::assets::Assets;
use super::element::Element;
use super::solids::{self, Filling, Primitive, Solid};
use crate::{File, mesh};

/// A mesh with its scale and reference pose worked in.
pub struct Mesh {
    data: MeshData,
    /// MuJoCo's `inertia`.
    filling: &'static str,
    solid: OnceCell<Solid>,
    id: OnceCell<String>,
}

impl<'a> Assets<'a> {
    /// `None` while files are only being listed.
    pub fn mesh(&mut self, asset: &'a Element) -> Result<Option<Rc<Mesh>>, Fault> {
        let name = asset.name().unwrap_or_default();
        if !self.meshes.contains_key(name) {
            let mesh = self.decode(asset).and_then(|data| data.map(|data| Mesh::new(data, asset)).transpose());
            self.meshes.insert(name, mesh.map(|mesh| mesh.map(Rc::new)));
        }
        self.meshes[name].clone()
    }

    fn decode(&self, asset: &Element) -> Result<Option<MeshData>, Fault> {
        let budget = self.context.budget;
        let spend = |data: MeshData| budget.spend_on_mesh(&data).map(|()| data);
        if !asset.has("file") {
            budget.check()?;
            return spend(inline(asset)?).map(Some).map_err(|fault| asset.blame(fault));
        }
        let found = self.open(asset)?;
        let data = match found.name.to_lowercase() {
            name if self.context.files.is_listing() => {
                // Its triangles may lie in other files, which this asks for.
                if mesh::is_gltf(&name) {
                    drop(mesh::load_surface(self.context, &found.referrer, &found.name));
                }
                return Ok(None);
            }
            name if name.ends_with(".msh") => msh(&found.file).and_then(spend),
            _ => mesh::load_surface(self.context, &found.referrer, &found.name),
        };
        data.map(Some).map_err(|fault| asset.blame(fault))
    }
}

impl Mesh {
    fn new(mut data: MeshData, asset: &Element) -> Result<Self, Fault> {
        let scale = asset.vector("scale")?.unwrap_or(DVec3::ONE);
        if scale.element_product() == 0.0 {
            return Err(asset.fault("scale", "cannot be 0"));
        }
        let origin = asset.vector("refpos")?.unwrap_or_default();
        let turn = DMat3::from_quat(asset.quaternion("refquat")?.unwrap_or_default().inverse());
        for position in &mut data.positions {
            *position = (scale * (turn * (widened(*position) - origin))).as_vec3().into();
        }
        for normal in &mut data.normals {
            *normal = (turn * widened(*normal) / scale).normalize_or(DVec3::Z).as_vec3().into();
        }
        if scale.element_product() < 0.0 {
            data.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        data.check().map_err(|fault| asset.blame(fault))?;
        let filling = asset.choice("inertia", &["legacy", "convex", "exact", "shell"])?;
        Ok(Self { data, filling, solid: OnceCell::new(), id: OnceCell::new() })
    }

    pub fn shape(&self, assets: &mut Assets) -> Shape {
        mesh_shape(self.id.get_or_init(|| assets.store(Asset::from_mesh(&self.data))).clone(), None)
    }

    /// At a density of 1.
    pub fn solid(&self) -> Solid {
        *self.solid.get_or_init(|| {
            let hull = (self.filling == "convex").then(|| convex_hull(&self.data.positions)).flatten();
            let data = hull.as_ref().unwrap_or(&self.data);
            let corners = |triangle: &[u32; 3]| triangle.map(|index| widened(data.positions[index as usize]));
            let filling = match self.filling {
                "legacy" => Filling::Legacy,
                "shell" => Filling::Shell,
                _ => Filling::Exact,
            };
            solids::of_triangles(&Vec::from_iter(data.triangles.iter().map(corners)), filling)
        })
    }

    /// The pose and size of a primitive that stands in for the mesh.
    pub fn fit(&self, primitive: Primitive, to_bounds: bool) -> (DPose3, DVec3) {
        let solid = self.solid();
        let pose = DPose3::from_parts(solid.center, solid.principal().1);
        if !to_bounds {
            let half = solid.equivalent_box();
            let radius = (half.x + half.y) / 2.0;
            let size = match primitive {
                Primitive::Sphere => DVec3::splat(half.element_sum() / 3.0),
                Primitive::Capsule => DVec3::new(radius, (half.z - radius / 2.0).max(0.0), 0.0),
                Primitive::Cylinder => DVec3::new(radius, half.z, 0.0),
                Primitive::Ellipsoid | Primitive::Box => half,
            };
            return (pose, size);
        }
        let points = self.data.positions.iter().map(|&point| pose.inverse_transform_point(widened(point)));
        let (min, max) = points.fold((DVec3::MAX, DVec3::MIN), |(min, max), it| (min.min(it), max.max(it)));
        let half = (max - min) / 2.0;
        let radius = half.x.max(half.y);
        let size = match primitive {
            Primitive::Sphere => DVec3::splat(half.max_element()),
            Primitive::Capsule => DVec3::new(radius, (half.z - radius).max(0.0), 0.0),
            Primitive::Cylinder => DVec3::new(radius, half.z, 0.0),
            Primitive::Ellipsoid | Primitive::Box => half,
        };
        (pose * DPose3::from_translation(min + half), size)
    }
}

fn widened(point: [f32; 3]) -> DVec3 {
    Vec3::from(point).as_dvec3()
}

fn mesh_shape(asset: String, scale: Option<DVec3>) -> Shape {
    shape::Kind::Mesh(MeshShape { asset, scale: scale.map(|it| it.to_array().into()), ..MeshShape::default() }).into()
}

fn convex_hull(points: &[[f32; 3]]) -> Option<MeshData> {
    let points = Vec::from_iter(points.iter().copied().map(Vec3::from).filter(|point| point.is_finite()));
    let (corners, triangles) = parry3d::transformation::try_convex_hull(&points).ok()?;
    Some(MeshData { positions: corners.into_iter().map(Into::into).collect(), triangles, ..MeshData::default() })
}

fn inline(asset: &Element) -> Result<MeshData, Fault> {
    fn rows<const N: usize, T>(asset: &Element, name: &str, cast: fn(f64) -> T) -> Result<Vec<[T; N]>, Fault> {
        match asset.list(name)?.as_chunks::<N>() {
            (rows, []) => Ok(rows.iter().map(|row| row.map(cast)).collect()),
            _ => Err(asset.fault(name, format!("must have a multiple of {N} numbers"))),
        }
    }
    asset.required("vertex")?;
    let positions = rows(asset, "vertex", |it| it as f32)?;
    let triangles = rows(asset, "face", |it| if it < 0.0 { u32::MAX } else { it as u32 })?;
    if triangles.is_empty() {
        return convex_hull(&positions).ok_or_else(|| asset.fault("vertex", "these points have no convex hull"));
    }
    let (mut normals, mut uvs) = (rows(asset, "normal", |it| it as f32)?, rows(asset, "texcoord", |it| it as f32)?);
    // Those with indices of their own cannot be kept.
    if normals.len() != positions.len() {
        normals.clear();
    }
    if uvs.len() != positions.len() {
        uvs.clear();
    }
    Ok(MeshData { positions, triangles, normals, uvs })
}

/// MuJoCo's own format: four counts, then that many positions, normals, texture coordinates and faces.
fn msh(file: &File) -> Result<MeshData, Fault> {
    fn take<const N: usize, T>(words: &mut &[[u8; 4]], count: u32, cast: fn([u8; 4]) -> T) -> Option<Vec<[T; N]>> {
        let taken = words.split_off(..N.checked_mul(count as usize)?)?;
        Some(taken.as_chunks::<N>().0.iter().map(|row| row.map(cast)).collect())
    }
    let read = || {
        let words = &mut file.bytes.as_chunks::<4>().0;
        let [positions, normals, uvs, triangles] = *take(words, 1, u32::from_le_bytes)?.first()?;
        let data = MeshData {
            positions: take(words, positions, f32::from_le_bytes)?,
            normals: take(words, normals, f32::from_le_bytes)?,
            uvs: take(words, uvs, f32::from_le_bytes)?,
            triangles: take(words, triangles, u32::from_le_bytes)?,
        };
        if data.triangles.is_empty() { convex_hull(&data.positions) } else { Some(data) }
    };
    read().ok_or_else(|| Fault::invalid("", format!("{} is cut short, or is no MSH file", printable(&file.path))))
}

/// A sphere of triangles, scaled to these half sizes.
pub fn ellipsoid(size: DVec3, assets: &mut Assets) -> Shape {
    const RINGS: u32 = 12;
    const COLUMNS: u32 = 2 * RINGS;
    let make = || {
        let mut data = MeshData::default();
        let step = PI / f64::from(RINGS);
        for (ring, column) in (0..=RINGS).flat_map(|ring| (0..=COLUMNS).map(move |column| (ring, column))) {
            let around = DQuat::from_rotation_z(step * f64::from(column % COLUMNS));
            let point = (around * DQuat::from_rotation_y(step * f64::from(ring)) * DVec3::Z).as_vec3();
            let here = data.positions.len() as u32;
            data.positions.push(point.into());
            data.uvs.push([column as f32 / COLUMNS as f32, ring as f32 / RINGS as f32]);
            if ring < RINGS && column < COLUMNS {
                let below = here + COLUMNS + 1;
                data.triangles.extend((ring > 0).then_some([here, below, here + 1]));
                data.triangles.extend((ring + 1 < RINGS).then_some([here + 1, below, below + 1]));
            }
        }
        data.normals.clone_from(&data.positions);
        Asset::from_mesh(&data)
    };
    mesh_shape(assets.store(make()), Some(size))
}

/// The part of a plane that MuJoCo draws, with its texture repeated this often.
pub fn rectangle(half: DVec2, repeats: DVec2, assets: &mut Assets) -> Shape {
    let corners = [DVec2::new(-1.0, -1.0), DVec2::new(1.0, -1.0), DVec2::ONE, DVec2::new(-1.0, 1.0)];
    let data = MeshData {
        positions: corners.map(|corner| (corner * half).extend(0.0).as_vec3().into()).into(),
        uvs: corners.map(|corner| (DVec2::new(1.0 + corner.x, 1.0 - corner.y) / 2.0 * repeats).as_vec2().into()).into(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        normals: Vec::new(),
    };
    mesh_shape(assets.store(Asset::from_mesh(&data)), None)
}
