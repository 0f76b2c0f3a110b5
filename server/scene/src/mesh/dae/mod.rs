//! COLLADA. As in RViz, its unit and node transforms apply, and its `up_axis` does not.

mod geometry;
mod material;

use std::collections::HashMap;

use glam::{DMat4, DVec3};
use roxmltree::{Document, Node, NodeId};
use tickd_proto::{Fault, MeshData};

use super::surface::{self, Decoded, Surface};
use super::{check_triangles, corrupt, corrupt_at, endless_nodes, number};
use crate::limits::{MAX_NODE_DEPTH, MAX_NODE_VISITS};
use crate::{File, xml};

const PRIMITIVES: [&str; 5] = ["triangles", "polylist", "polygons", "tristrips", "trifans"];

pub fn decode(file: &File, is_listing: bool) -> Result<Decoded, Fault> {
    let surfaces = xml::with_document(file, |document| {
        let root = document.root_element();
        if !root.has_tag_name("COLLADA") {
            return Err(corrupt(file, "it is XML, but not COLLADA"));
        }
        let collada = Collada::new(file, document);
        let (sources, primitives, surfaces) = Default::default();
        let mut walk = Walk { collada: &collada, is_listing, sources, primitives, surfaces, visits: 0, triangles: 0 };
        walk.scene(root)?;
        Ok(walk.surfaces)
    });
    let surfaces = surfaces.map_err(|fault| match fault.location() {
        Some(place) => corrupt_at(file, place.line, fault.problem()),
        None => fault,
    })?;
    Ok(Decoded { surfaces, ..Decoded::default() })
}

struct Collada<'a> {
    file: &'a File,
    /// By element name too, since exporters give one id to a node, its geometry and its material.
    ids: HashMap<(&'a str, &'a str), Node<'a, 'a>>,
}

impl<'a> Collada<'a> {
    fn new(file: &'a File, document: &'a Document<'a>) -> Self {
        let identified = |node: Node<'a, 'a>| Some(((node.tag_name().name(), node.attribute("id")?), node));
        Self { file, ids: document.descendants().rev().filter_map(identified).collect() }
    }

    fn find(&self, element: &'a str, url: &'a str) -> Option<Node<'a, 'a>> {
        self.ids.get(&(element, url.trim().trim_start_matches('#'))).copied()
    }

    /// The element that an attribute of `node` points to.
    fn follow(&self, node: Node<'a, 'a>, attribute: &str, element: &'a str) -> Option<Node<'a, 'a>> {
        self.find(element, node.attribute(attribute)?)
    }

    fn corrupt(&self, node: Node, problem: &str) -> Fault {
        let line = xml::location(node, self.file).line;
        corrupt_at(self.file, line, format_args!("<{}> {problem}", node.tag_name().name()))
    }

    fn numbers<const N: usize>(&self, node: Node) -> Result<[f64; N], Fault> {
        let numbers = super::numbers(&mut words(node)).ok_or_else(|| self.corrupt(node, &format!("needs {N} numbers")));
        Ok(numbers?.map(f64::from))
    }

    /// The transform from a node's frame to its parent's.
    fn transform(&self, node: Node) -> Result<DMat4, Fault> {
        node.children().try_fold(DMat4::IDENTITY, |so_far, step| {
            let next = match step.tag_name().name() {
                "matrix" => DMat4::from_cols_array(&self.numbers(step)?).transpose(),
                "translate" => DMat4::from_translation(self.numbers(step)?.into()),
                "scale" => DMat4::from_scale(self.numbers(step)?.into()),
                "rotate" => {
                    let [x, y, z, degrees] = self.numbers(step)?;
                    let axis = DVec3::new(x, y, z).try_normalize();
                    axis.map_or(DMat4::IDENTITY, |axis| DMat4::from_axis_angle(axis, degrees.to_radians()))
                }
                _ => return Ok(so_far),
            };
            Ok(so_far * next)
        })
    }
}

fn words<'a>(node: Node<'a, '_>) -> impl Iterator<Item = &'a str> {
    node.text().unwrap_or_default().split_ascii_whitespace()
}

/// A walk down the scene's nodes, which gathers their surfaces.
struct Walk<'a> {
    collada: &'a Collada<'a>,
    is_listing: bool,
    sources: geometry::Sources,
    primitives: HashMap<NodeId, MeshData>,
    surfaces: Vec<Surface>,
    visits: usize,
    triangles: usize,
}

impl<'a> Walk<'a> {
    fn scene(&mut self, root: Node<'a, 'a>) -> Result<(), Fault> {
        let unit = xml::descend(root, &["asset", "unit"]).and_then(|unit| number(unit.attribute("meter")?.trim()));
        let to_metres = DMat4::from_scale(DVec3::splat(unit.filter(|&it| it > 0.0).unwrap_or(1.0).into()));
        let scene = xml::descend(root, &["scene", "instance_visual_scene"])
            .and_then(|instance| self.collada.follow(instance, "url", "visual_scene"))
            .or_else(|| xml::descend(root, &["library_visual_scenes", "visual_scene"]));
        match scene {
            Some(scene) => self.node(scene, to_metres, 0),
            None => (xml::children(root, "library_geometries").flat_map(|library| library.children()))
                .try_for_each(|geometry| self.geometry(geometry, geometry, to_metres)),
        }
    }

    fn visit(&mut self, depth: usize) -> Result<(), Fault> {
        self.visits += 1;
        if depth > MAX_NODE_DEPTH || self.visits > MAX_NODE_VISITS {
            return Err(endless_nodes(self.collada.file));
        }
        Ok(())
    }

    fn node(&mut self, node: Node<'a, 'a>, mesh_from_parent: DMat4, depth: usize) -> Result<(), Fault> {
        let collada = self.collada;
        let mesh_from_node = mesh_from_parent * collada.transform(node)?;
        for child in node.children().filter(Node::is_element) {
            self.visit(depth)?;
            let target = match child.tag_name().name() {
                "node" => Some(child),
                "instance_node" => collada.follow(child, "url", "node"),
                "instance_geometry" => collada.follow(child, "url", "geometry"),
                "instance_controller" => (collada.follow(child, "url", "controller"))
                    .and_then(|controller| collada.follow(controller.first_element_child()?, "source", "geometry")),
                _ => None,
            };
            match target {
                Some(node) if node.has_tag_name("node") => self.node(node, mesh_from_node, depth + 1)?,
                Some(geometry) => self.geometry(geometry, child, mesh_from_node)?,
                None => {}
            }
        }
        Ok(())
    }

    fn geometry(&mut self, geometry: Node<'a, 'a>, instance: Node<'a, 'a>, transform: DMat4) -> Result<(), Fault> {
        let primitives = xml::children(geometry, "mesh").flat_map(|mesh| mesh.children());
        for primitive in primitives.filter(|it| PRIMITIVES.contains(&it.tag_name().name())) {
            self.visit(0)?;
            if !self.is_listing && !self.primitives.contains_key(&primitive.id()) {
                self.primitives.insert(primitive.id(), geometry::read(self.collada, primitive, &mut self.sources)?);
            }
            let data = self.primitives.get(&primitive.id()).cloned().unwrap_or_default();
            self.triangles += data.triangles.len();
            check_triangles(self.collada.file, self.triangles)?;
            let material = material::bound(self.collada, instance, primitive).unwrap_or_default();
            self.surfaces.push(Surface { data: surface::transformed(data, transform), material, object: 0 });
        }
        Ok(())
    }
}
