//! STL, binary and ASCII. Its normals are often wrong, so they are left for the faces to give.

use tickd_proto::{Fault, MeshData};

use super::surface::{Decoded, Surface, Welder};
use super::{check_triangles, corrupt, corrupt_at, lenient_text, numbers, polygon};
use crate::File;

const TITLE_BYTES: usize = 80;
const HEADER_BYTES: usize = TITLE_BYTES + 4;
const TRIANGLE_BYTES: usize = 50;

pub fn decode(file: &File) -> Result<Decoded, Fault> {
    let data = if is_ascii(file) { ascii(file)? } else { binary(file)? };
    Ok(Decoded { surfaces: vec![Surface { data, ..Surface::default() }], ..Decoded::default() })
}

fn declared_count(bytes: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(TITLE_BYTES..)?.first_chunk()?) as usize)
}

/// Many binary files begin with "solid" too, but their count of triangles holds a zero byte, which no text does.
fn is_ascii(file: &File) -> bool {
    let head = File { path: String::new(), bytes: file.bytes[..file.bytes.len().min(2 * HEADER_BYTES)].into() };
    let head = lenient_text(&head).to_ascii_lowercase();
    let is_bare_title = file.bytes.len() == TITLE_BYTES && !head.contains('\n');
    !is_bare_title && !head.contains('\0') && (head.trim_start().starts_with("solid") || head.contains("facet"))
}

fn binary(file: &File) -> Result<MeshData, Fault> {
    // SolidWorks writes the title alone for a link with no body.
    if file.bytes.len() == TITLE_BYTES {
        return Ok(MeshData::default());
    }
    let declared = declared_count(&file.bytes).ok_or_else(|| corrupt(file, "it is truncated inside its STL header"))?;
    let (records, rest) = file.bytes[HEADER_BYTES..].as_chunks::<TRIANGLE_BYTES>();
    // Writers that stream leave the count at zero.
    let count = if declared == 0 && rest.is_empty() { records.len() } else { declared };
    if count > records.len() {
        let held = records.len();
        let problem = format!("it is truncated, or not STL: it declares {count} triangles and holds {held}");
        return Err(corrupt(file, problem));
    }
    check_triangles(file, count)?;
    let mut welder = Welder::default();
    for record in &records[..count] {
        let (words, _) = record.as_chunks::<4>();
        welder.triangle([3, 6, 9].map(|first| [0, 1, 2].map(|axis| f32::from_le_bytes(words[first + axis]))));
    }
    Ok(welder.data)
}

fn ascii(file: &File) -> Result<MeshData, Fault> {
    let text = lenient_text(file);
    let mut welder = Welder::default();
    let mut corners = Vec::new();
    let mut is_ended = false;
    for (line, content) in (1..).zip(text.lines()) {
        let mut words = content.split_ascii_whitespace();
        while let Some(word) = words.next() {
            if word.eq_ignore_ascii_case("vertex") {
                let problem = "a vertex lacks its three numbers: the file is truncated or corrupt";
                corners.push(numbers(&mut words).ok_or_else(|| corrupt_at(file, line, problem))?);
                is_ended = false;
            } else if word.eq_ignore_ascii_case("endloop") {
                if corners.len() < 3 {
                    return Err(corrupt_at(file, line, "a facet has fewer than three vertices"));
                }
                check_triangles(file, welder.data.triangles.len() + corners.len() - 2)?;
                polygon::fan(&corners).for_each(|triangle| welder.triangle(triangle));
                corners.clear();
            } else if word.eq_ignore_ascii_case("endsolid") || word.eq_ignore_ascii_case("end") {
                is_ended = true;
            }
        }
    }
    if !is_ended {
        return Err(corrupt(file, "it is truncated: it ends before \"endsolid\""));
    }
    Ok(welder.data)
}
