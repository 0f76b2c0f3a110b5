//! Body states as columns of little-endian numbers.

use crate::v1::{BodyColumns, BodyState, Column, NumberType};

/// One body's state, at the precision at which it is simulated.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct BodyRow {
    pub id: u32,
    /// In m.
    pub position: [f32; 3],
    /// `x y z w`.
    pub rotation: [f32; 4],
    /// In the world frame, in m/s.
    pub velocity: [f32; 3],
    /// In the world frame, in rad/s.
    pub angular_velocity: [f32; 3],
    pub sleeping: bool,
}

/// A column that is missing, or not of the type, width or length that the schema gives it.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("the column {0:?} is missing or has the wrong type, width or length")]
pub struct BadColumn(pub &'static str);

impl BodyRow {
    /// The same state as a plain message.
    pub fn to_message(&self, name: &str, velocities: bool) -> BodyState {
        BodyState {
            id: self.id,
            name: name.to_owned(),
            position: Some(self.position.map(f64::from).into()),
            rotation: Some(self.rotation.map(f64::from).into()),
            velocity: velocities.then(|| self.velocity.map(f64::from).into()),
            angular_velocity: velocities.then(|| self.angular_velocity.map(f64::from).into()),
            sleeping: velocities && self.sleeping,
        }
    }
}

/// Packs poses, and with `velocities` also velocities and sleep.
pub fn pack(rows: &[BodyRow], velocities: bool) -> BodyColumns {
    BodyColumns {
        ids: Some(column(rows, |row| [row.id])),
        positions: Some(column(rows, |row| row.position)),
        rotations: Some(column(rows, |row| row.rotation)),
        velocities: velocities.then(|| column(rows, |row| row.velocity)),
        angular_velocities: velocities.then(|| column(rows, |row| row.angular_velocity)),
        sleeping: velocities.then(|| column(rows, |row| [u8::from(row.sleeping)])),
    }
}

/// Unpacks rows. Velocities and sleep are zero when their columns are left out.
pub fn unpack(columns: &BodyColumns) -> Result<Vec<BodyRow>, BadColumn> {
    let count = columns.ids.as_ref().map_or(0, |ids| ids.data.len() / size_of::<u32>());
    let mut rows = vec![BodyRow::default(); count];
    fill(&mut rows, "ids", &columns.ids, |row, [id]| row.id = id)?;
    fill(&mut rows, "positions", &columns.positions, |row, value| row.position = value)?;
    fill(&mut rows, "rotations", &columns.rotations, |row, value| row.rotation = value)?;
    if columns.velocities.is_some() {
        fill(&mut rows, "velocities", &columns.velocities, |row, value| row.velocity = value)?;
        fill(&mut rows, "angular_velocities", &columns.angular_velocities, |row, value| row.angular_velocity = value)?;
        fill(&mut rows, "sleeping", &columns.sleeping, |row, [flag]: [u8; 1]| row.sleeping = flag != 0)?;
    }
    Ok(rows)
}

trait Number: Copy {
    const TYPE: NumberType;
    fn write(self, out: &mut Vec<u8>);
    /// Reads the number at the start of `bytes`, which is long enough.
    fn read(bytes: &[u8]) -> Self;
}

macro_rules! number {
    ($number:ty, $type:ident) => {
        impl Number for $number {
            const TYPE: NumberType = NumberType::$type;

            fn write(self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            fn read(bytes: &[u8]) -> Self {
                Self::from_le_bytes(std::array::from_fn(|index| bytes[index]))
            }
        }
    };
}

number!(u8, Uint8);
number!(u32, Uint32);
number!(f32, Float32);

fn column<N: Number, const WIDTH: usize>(rows: &[BodyRow], field: impl Fn(&BodyRow) -> [N; WIDTH]) -> Column {
    let mut data = Vec::with_capacity(rows.len() * size_of::<[N; WIDTH]>());
    for number in rows.iter().flat_map(field) {
        number.write(&mut data);
    }
    Column { r#type: N::TYPE.into(), width: WIDTH as u32, data }
}

fn fill<N: Number, const WIDTH: usize>(
    rows: &mut [BodyRow],
    name: &'static str,
    column: &Option<Column>,
    set: impl Fn(&mut BodyRow, [N; WIDTH]),
) -> Result<(), BadColumn> {
    let row_bytes = size_of::<[N; WIDTH]>();
    let column = column
        .as_ref()
        .filter(|it| it.r#type() == N::TYPE && it.width as usize == WIDTH && it.data.len() == rows.len() * row_bytes)
        .ok_or(BadColumn(name))?;
    for (row, bytes) in rows.iter_mut().zip(column.data.chunks_exact(row_bytes)) {
        set(row, std::array::from_fn(|index| N::read(&bytes[index * size_of::<N>()..])));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const ROW: BodyRow = BodyRow {
        id: 7,
        position: [1.0, 2.0, 3.0],
        rotation: [0.0, 0.6, 0.0, 0.8],
        velocity: [4.0, 5.0, 6.0],
        angular_velocity: [7.0, 8.0, 9.0],
        sleeping: true,
    };

    #[test]
    fn rows_survive_packing() {
        let rows = [ROW, BodyRow { id: 9, sleeping: false, ..ROW }];
        assert_eq!(unpack(&pack(&rows, true)).unwrap(), rows);
        let pose = BodyRow { id: 7, position: ROW.position, rotation: ROW.rotation, ..Default::default() };
        assert_eq!(unpack(&pack(&[ROW], false)).unwrap(), [pose]);
    }

    #[test]
    fn numbers_are_little_endian() {
        let columns = pack(&[ROW], false);
        assert_eq!(columns.ids.unwrap().data, [7, 0, 0, 0]);
        assert_eq!(columns.positions.unwrap().data[..4], [0, 0, 0x80, 0x3f]);
    }

    #[test]
    fn a_short_column_is_an_error() {
        let mut columns = pack(&[ROW], false);
        columns.rotations.as_mut().unwrap().data.pop();
        assert_eq!(unpack(&columns), Err(BadColumn("rotations")));
    }
}
