//! Faces as triangles.

use glam::Vec3;

use crate::limits::MAX_CLIPPED_CORNERS;

/// Adds the triangles of a face, which may be concave.
pub fn triangulate(face: &[u32], positions: &[[f32; 3]], triangles: &mut Vec<[u32; 3]>) {
    if !(4..=MAX_CLIPPED_CORNERS).contains(&face.len()) {
        return triangles.extend(fan(face));
    }
    let point = |index: u32| Vec3::from(positions[index as usize]);
    let area = |[a, b, c]: [u32; 3]| (point(b) - point(a)).cross(point(c) - point(a));
    let normal: Vec3 = fan(face).map(area).sum();
    let turn = |triangle| area(triangle).dot(normal);
    let mut face = face.to_vec();
    while fan(&face).any(|triangle| turn(triangle) < 0.0) {
        let ear_at = |tip: usize| [face.len() - 1, 0, 1].map(|step| face[(tip + step) % face.len()]);
        let is_ear = |[a, b, c]: [u32; 3]| {
            let is_inside = |&it: &u32| [[a, b, it], [b, c, it], [c, a, it]].into_iter().all(|side| turn(side) >= 0.0);
            turn([a, b, c]) > 0.0 && !face.iter().filter(|it| ![a, b, c].contains(it)).any(is_inside)
        };
        let Some(tip) = (0..face.len()).find(|&tip| is_ear(ear_at(tip))) else { break };
        triangles.push(ear_at(tip));
        face.remove(tip);
    }
    triangles.extend(fan(&face));
}

pub fn fan<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 3]> {
    corners.windows(2).skip(1).map(|pair| [corners[0], pair[0], pair[1]])
}

pub fn strip<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 3]> {
    corners.windows(3).enumerate().map(|(index, three)| [three[index % 2], three[1 - index % 2], three[2]])
}
