//! Wavefront OBJ.

use std::borrow::Cow;

use tickd_proto::Fault;

use super::surface::{Arrays, Builder, Corner, Decoded, Material, Surface};
use super::{check_triangles, corrupt, corrupt_at, lenient_text, number, numbers};
use crate::File;

pub fn decode(file: &File, is_listing: bool) -> Result<Decoded, Fault> {
    let text = lenient_text(file);
    let mut reader = Reader::default();
    let mut triangles = 0;
    for (line, statement) in statements(&text) {
        let (keyword, rest) = split_keyword(&statement);
        if keyword == "f" && !is_listing {
            triangles += words(rest).count().saturating_sub(2);
            check_triangles(file, triangles)?;
        }
        match keyword {
            "mtllib" => reader.decoded.material_libraries.extend(library_names(rest)),
            "usemtl" => {
                reader.end_surface(is_listing);
                reader.material.name = Some(rest.to_owned());
            }
            _ if is_listing => {}
            "o" | "g" => {
                reader.end_surface(false);
                reader.object += 1;
            }
            _ => reader.geometry(keyword, rest).map_err(|problem| corrupt_at(file, line, problem))?,
        }
    }
    reader.end_surface(is_listing);
    if reader.decoded.surfaces.is_empty() && !reader.has_lines {
        let is_blank = statements(&text).all(|(_, it)| matches!(split_keyword(&it).0, "" | "o" | "g" | "mtllib"));
        if !is_blank {
            return Err(corrupt(file, "it has no faces: it is truncated, or not OBJ"));
        }
    }
    // The format has no end mark, so a cut between faces can only be suspected.
    let is_cut = text.rsplit('\n').next().is_some_and(|last| last.starts_with(['f', 'v']));
    if is_cut && reader.is_last_face_short {
        return Err(corrupt(file, "it is truncated: it ends inside a face"));
    }
    if is_cut && !reader.has_lines && reader.is_used.contains(&false) {
        let problem = "it may be truncated: it ends within a line, and no face uses some of its vertices";
        reader.decoded.doubt = Some(corrupt(file, problem));
    }
    Ok(reader.decoded)
}

/// Each statement of an OBJ or MTL, with the line on which it starts.
pub fn statements(text: &str) -> impl Iterator<Item = (usize, Cow<'_, str>)> {
    let mut lines = (1..).zip(text.lines().map(str::trim));
    std::iter::from_fn(move || {
        let (line, first) = lines.next()?;
        let mut statement = Cow::from(if first.starts_with('#') { "" } else { first });
        while statement.ends_with('\\') {
            let joined = statement.to_mut();
            joined.pop();
            joined.extend([" ", lines.next().map_or("", |(_, next)| next)]);
        }
        Some((line, statement))
    })
}

pub fn split_keyword(statement: &str) -> (&str, &str) {
    statement.split_once([' ', '\t']).map_or((statement, ""), |(keyword, rest)| (keyword, rest.trim()))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_ascii_whitespace().take_while(|word| !word.starts_with('#'))
}

/// Spaces part several names, unless they are inside one.
fn library_names(text: &str) -> Vec<String> {
    let are_several = text.split_whitespace().all(|word| word.to_ascii_lowercase().ends_with(".mtl"));
    if are_several { text.split_whitespace().map(Into::into).collect() } else { vec![text.trim_matches('"').into()] }
}

#[derive(Default)]
struct Reader {
    positions: Vec<[f32; 3]>,
    normals: Vec<[f32; 3]>,
    uvs: Vec<[f32; 2]>,
    /// For each position.
    is_used: Vec<bool>,
    has_lines: bool,
    is_last_face_short: bool,
    builder: Builder,
    material: Material,
    object: usize,
    decoded: Decoded,
}

impl Reader {
    fn geometry(&mut self, keyword: &str, rest: &str) -> Result<(), &'static str> {
        let mut words = words(rest);
        match keyword {
            "v" => {
                let problem = "a vertex lacks its three numbers: the file is truncated or corrupt";
                self.positions.push(numbers(&mut words).ok_or(problem)?);
                self.is_used.push(false);
            }
            "vn" => self.normals.push(numbers(&mut words).unwrap_or_default()),
            "vt" => self.uvs.push([(); 2].map(|()| words.next().and_then(number).unwrap_or_default())),
            "f" => {
                let problem = "a face names a vertex that the file does not have";
                let corners: Vec<_> = words.map(|word| self.corner(word)).collect::<Option<_>>().ok_or(problem)?;
                self.is_last_face_short = corners.len() < 3;
                let arrays = Arrays { positions: &self.positions, normals: &self.normals, uvs: &self.uvs };
                self.builder.face(arrays, &corners).ok_or(problem)?;
                corners.iter().for_each(|corner| self.is_used[corner.position] = true);
            }
            "l" | "p" => self.has_lines = true,
            _ => {}
        }
        Ok(())
    }

    /// Indices count from 1, or back from the newest if they are negative.
    fn corner(&self, word: &str) -> Option<Corner> {
        let mut indices = word.split('/');
        let mut next = |count: usize| match indices.next()?.parse::<isize>().ok()? {
            index @ ..0 => count.checked_add_signed(index),
            index => index.unsigned_abs().checked_sub(1),
        };
        Some(Corner {
            position: next(self.positions.len())?,
            uv: next(self.uvs.len()),
            normal: next(self.normals.len()),
        })
    }

    fn end_surface(&mut self, keep_empty: bool) {
        let data = std::mem::take(&mut self.builder).finish();
        if keep_empty || !data.triangles.is_empty() {
            self.decoded.surfaces.push(Surface { data, material: self.material.clone(), object: self.object });
        }
    }
}
