//! Poses rounded to 13 bytes, for slow links.

use crate::column::{self, BadColumn};
use crate::packed::BodyRow;
use crate::v1::{Column, CompactPoses};

const TURN_BITS: u32 = 12;
const TURN_MASK: i32 = (1 << TURN_BITS) - 1;
const TURN_SCALE: f32 = 2047.0;
const MM_PER_M: f32 = 1000.0;
/// What the other 20 bits of a word hold.
const REACH_M: f32 = 524.0;

/// Whether a pose can be packed.
pub fn fits(row: &BodyRow) -> bool {
    row.position.iter().all(|it| it.abs() <= REACH_M) && row.rotation.iter().all(|it| it.is_finite())
}

/// The rows must fit, and their ids rise.
pub fn pack(rows: &[BodyRow]) -> CompactPoses {
    let ids = || rows.iter().map(|row| row.id);
    let id_steps = ids().zip(std::iter::once(0).chain(ids())).map(|(id, before)| id - before).collect();
    CompactPoses { id_steps, words: Some(Column::from_rows(rows.iter().map(words))) }
}

pub fn unpack(poses: &CompactPoses) -> Result<Vec<BodyRow>, BadColumn> {
    let words = column::rows("words", &poses.words)?;
    if words.len() != poses.id_steps.len() {
        return Err(BadColumn("words"));
    }
    let ids = poses.id_steps.iter().scan(0u32, |id, &step| {
        *id = id.wrapping_add(step);
        Some(*id)
    });
    Ok(ids.zip(words).map(|(id, words)| row(id, words)).collect())
}

/// The rotation goes as its modified Rodrigues parameters, which need no fourth number and no choice of three.
fn words(BodyRow { position, rotation, .. }: &BodyRow) -> [u32; 3] {
    let scale = TURN_SCALE.copysign(rotation[3]) / (1.0 + rotation[3].abs());
    std::array::from_fn(|axis| {
        let (mm, turn) = ((position[axis] * MM_PER_M).round() as i32, (rotation[axis] * scale).round() as i32);
        (mm << TURN_BITS | turn & TURN_MASK).cast_unsigned()
    })
}

fn row(id: u32, words: [u32; 3]) -> BodyRow {
    let words = words.map(u32::cast_signed);
    let [x, y, z] = words.map(|word| (word << (32 - TURN_BITS) >> (32 - TURN_BITS)) as f32 / TURN_SCALE);
    let square = x * x + y * y + z * z;
    let rotation = [2.0 * x, 2.0 * y, 2.0 * z, 1.0 - square].map(|it| it / (1.0 + square));
    BodyRow { id, position: words.map(|word| (word >> TURN_BITS) as f32 / MM_PER_M), rotation, ..Default::default() }
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;

    /// Spread over every rotation, and out to the edge of the reach.
    fn poses() -> Vec<BodyRow> {
        let wave = |id: u32, rate: f64| (f64::from(id) * rate).sin() as f32;
        let pose = |id| {
            let rotation = [1.1, 2.3, 3.7, 5.9].map(|rate| wave(id, rate * std::f64::consts::E));
            let rotation = rotation.map(|it| it / length(&rotation));
            BodyRow {
                id,
                position: [0.7, 1.3, 2.9].map(|rate| REACH_M * wave(id, rate)),
                rotation,
                ..Default::default()
            }
        };
        let half_turn = BodyRow { id: 30_000, position: [-REACH_M; 3], rotation: [0.0, -1.0, 0.0, -0.0], ..pose(1) };
        (1..=20_000).map(pose).chain([half_turn]).collect()
    }

    fn length(numbers: &[f32]) -> f32 {
        numbers.iter().map(|it| it * it).sum::<f32>().sqrt()
    }

    #[test]
    fn a_pose_is_good_to_a_millimetre_and_a_tenth_of_a_degree_in_thirteen_bytes() {
        let (rows, packed) = (poses(), pack(&poses()));
        assert!(rows.iter().all(fits));
        assert_eq!(packed.encoded_len() / rows.len(), 13);
        for (sent, got) in rows.iter().zip(unpack(&packed).unwrap()) {
            assert_eq!(sent.id, got.id);
            assert!(length(&[0, 1, 2].map(|axis| sent.position[axis] - got.position[axis])) < 1e-3, "{sent:?}");
            let apart = |sign: f32| length(&[0, 1, 2, 3].map(|axis| sent.rotation[axis] - sign * got.rotation[axis]));
            assert!((2.0 * apart(1.0).min(apart(-1.0))).to_degrees() < 0.1, "{sent:?}");
        }
    }

    #[test]
    fn the_words_are_as_the_schema_says() {
        let row =
            BodyRow { id: 7, position: [1.0, -0.001, 0.0], rotation: [0.0, 0.0, -1.0, 0.0], ..Default::default() };
        assert_eq!(words(&row), [1000 << 12, 0xffff_f000, 0x801]);
        assert_eq!(pack(&[row, BodyRow { id: 9, ..row }]).id_steps, [7, 2]);
    }

    #[test]
    fn what_is_far_or_not_finite_does_not_fit() {
        let at = |x| BodyRow { position: [x, 0.0, 0.0], ..Default::default() };
        assert_eq!([-524.0, 524.1, f32::NAN].map(|x| fits(&at(x))), [true, false, false]);
        assert!(!fits(&BodyRow { rotation: [f32::NAN; 4], ..at(0.0) }));
    }

    #[test]
    fn a_row_with_no_id_is_an_error() {
        let packed = CompactPoses { id_steps: vec![1], ..pack(&poses()[..2]) };
        assert_eq!(unpack(&packed), Err(BadColumn("words")));
    }
}
