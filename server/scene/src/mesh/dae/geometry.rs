//! The faces of a COLLADA primitive.

use std::collections::HashMap;
use std::rc::Rc;

use roxmltree::{Node, NodeId};
use tickd_proto::{Fault, MeshData};

use super::{Collada, words};
use crate::mesh::surface::{Arrays, Builder, Corner};
use crate::mesh::{number, polygon};
use crate::xml;

/// The sources read so far, which the primitives of a geometry share.
#[derive(Default)]
pub struct Sources {
    triples: HashMap<NodeId, Rc<[[f32; 3]]>>,
    pairs: HashMap<NodeId, Rc<[[f32; 2]]>>,
}

/// A source, and which of a corner's indices points into it.
#[derive(Clone, Copy)]
struct Input<'a> {
    source: Node<'a, 'a>,
    offset: usize,
}

pub fn read<'a>(collada: &Collada<'a>, primitive: Node<'a, 'a>, sources: &mut Sources) -> Result<MeshData, Fault> {
    let [position, normal, uv] = ["POSITION", "NORMAL", "TEXCOORD"].map(|it| input(collada, primitive, it));
    let position = position.ok_or_else(|| collada.corrupt(primitive, "has no positions"))?;
    let positions = rows(Some(position), &mut sources.triples);
    let (normals, uvs) = (rows(normal, &mut sources.triples), rows(uv, &mut sources.pairs));
    let arrays = Arrays { positions: &positions, normals: &normals, uvs: &uvs };
    let stride = xml::children(primitive, "input").map(|input| count(input, "offset", 0)).max().unwrap_or(0) + 1;

    let mut builder = Builder::default();
    let outlines = xml::children(primitive, "ph").filter_map(|with_holes| xml::child(with_holes, "p"));
    for list in xml::children(primitive, "p").chain(outlines) {
        let corner = |indices: &[usize]| Corner {
            position: indices[position.offset],
            normal: normal.map(|input| indices[input.offset]),
            uv: uv.map(|input| indices[input.offset]),
        };
        let corners: Vec<_> = indices(collada, list)?.chunks_exact(stride).map(corner).collect();
        let mut add = |face: &[Corner]| {
            builder.face(arrays, face).ok_or_else(|| collada.corrupt(list, "names a position that does not exist"))
        };
        match (primitive.tag_name().name(), xml::child(primitive, "vcount")) {
            ("polylist", Some(sizes)) => {
                let mut rest = corners.as_slice();
                for size in indices(collada, sizes)? {
                    let face = rest.split_off(..size);
                    add(face.ok_or_else(|| collada.corrupt(list, "has fewer indices than <vcount> asks for"))?)?;
                }
            }
            ("tristrips", _) => polygon::strip(&corners).try_for_each(|face| add(&face))?,
            ("trifans", _) => polygon::fan(&corners).try_for_each(|face| add(&face))?,
            ("polygons", _) => add(&corners)?,
            _ => corners.chunks(3).try_for_each(add)?,
        }
    }
    Ok(builder.finish())
}

/// The first input with this meaning, in the primitive itself or in its `<vertices>`.
fn input<'a>(collada: &Collada<'a>, primitive: Node<'a, 'a>, semantic: &str) -> Option<Input<'a>> {
    // Ids are not always unique, so one in the same mesh comes first.
    let follow = |input: Node<'a, 'a>, element: &'static str| {
        let id = input.attribute("source")?.trim_start_matches('#');
        let near = xml::children(primitive.parent()?, element).find(|it| it.attribute("id") == Some(id));
        near.or_else(|| collada.find(element, id))
    };
    let with = |parent, semantic| xml::children(parent, "input").find(|it| it.attribute("semantic") == Some(semantic));
    let (named, indexed) = match with(primitive, semantic) {
        Some(input) => (input, input),
        None => {
            let vertex = with(primitive, "VERTEX")?;
            let vertices = follow(vertex, "vertices").or_else(|| xml::child(primitive.parent()?, "vertices"))?;
            (with(vertices, semantic)?, vertex)
        }
    };
    Some(Input { source: follow(named, "source")?, offset: count(indexed, "offset", 0) })
}

/// What is not a number becomes NaN, which matters only in a position that is used.
fn rows<const N: usize>(input: Option<Input>, read: &mut HashMap<NodeId, Rc<[[f32; N]]>>) -> Rc<[[f32; N]]> {
    let Some(Input { source, .. }) = input else { return Rc::default() };
    let rows = read.entry(source.id()).or_insert_with(|| {
        let words = xml::child(source, "float_array").into_iter().flat_map(words);
        let numbers: Vec<_> = words.map(|word| number(word).unwrap_or(f32::NAN)).collect();
        let accessor = xml::descend(source, &["technique_common", "accessor"]).unwrap_or(source);
        let numbers = numbers.get(count(accessor, "offset", 0)..).unwrap_or_default();
        numbers.chunks(count(accessor, "stride", N).max(N)).filter_map(|row| row.first_chunk().copied()).collect()
    });
    rows.clone()
}

fn count(node: Node, attribute: &str, default: usize) -> usize {
    node.attribute(attribute).and_then(|text| text.trim().parse::<u32>().ok()).map_or(default, |it| it as usize)
}

/// Exporters write -1 for a corner with no texture coordinate.
fn indices(collada: &Collada, list: Node) -> Result<Vec<usize>, Fault> {
    let indices = words(list).map(|word| Some(usize::try_from(word.parse::<i64>().ok()?).unwrap_or(usize::MAX)));
    indices.collect::<Option<_>>().ok_or_else(|| collada.corrupt(list, "holds something that is not an index"))
}
